# Delimited tables: finding the header, and the column that names the rows.

# `options` are the arguments of readExpression().
openTable <- function(path, options) {
    table <- readColumns(path, options)
    columns <- table$columns
    leave_out <- options$leave_out
    text <- vapply(columns, isText, NA)
    named_by <- options$gene_column
    if (is.null(named_by)) named_by <- findGenes(columns, text, path)
    checkCount(named_by, min = 0, max = length(columns), "gene_column")
    rows <- if (named_by > 0) asNames(columns[[named_by]])
    known <- c(nameOr(names(columns), seq_along(columns)), rows)
    unknown <- setdiff(leave_out, known)
    if (length(unknown)) {
        failFile(path, "it has no ", listSome(unknown), " to `leave_out`.")
    }
    refuse <- function(odd) {
        failFile(
            path, describeDoubt(odd), " Use readExpression(path, leave_out = ",
            deparse1(odd), "), or `leave_out = character()` to keep it."
        )
    }
    values <- valueColumns(columns, text, named_by, leave_out, refuse)
    if (!length(values)) failFile(path, "it has no columns of numbers.")
    numbers <- lapply(columns[values], asNumbers, table$dec)
    x <- columnsToSparse(numbers, rows, length(numbers[[1]]), options$n_threads)
    x <- withoutOtherRows(x, leave_out)
    if (nrow(x) == 0) failFile(path, "it has no genes.")
    kept <- if (is.null(rows)) TRUE else rows %in% rownames(x)
    checkFinite(x, path, function(i, j) columns[[values[j]]][kept][i])
    x <- withoutTotals(x)
    labels <- if (is.null(colnames(x))) names(values) else colnames(x)
    if (is.null(leave_out)) checkEdges(x, refuse, labels)
    turned <- rowsAreCells(names(columns)[named_by], rownames(x))
    inMemory(withoutTags(x, isTRUE(turned)), cells_in_rows = turned)
}

# Gives the `columns`, named if there is a header, and the decimal mark `dec`.
readColumns <- function(path, options) {
    plain <- localPlainText(path)
    checkTextMemory(8 * file.size(plain))
    layout <- findLayout(filledLines(plain, path, 120), options$header, path)
    sep <- layout$sep
    # Ids are read as text, so that they keep every digit.
    second_is_id <- any(isLabel(labelKeys(layout$labels[2]), ID_LABELS))
    as_text <- unique(c(1, if (second_is_id) 2, options$gene_column))
    as_text <- list(character = as_text[as_text %in% seq_len(layout$width)])
    parse <- function(dec, classes = as_text) {
        # Decimal commas between commas are quoted, and left to asNumbers().
        if (identical(dec, sep)) classes <- "character"
        parseTable(
            plain, path, layout, n_threads = options$n_threads,
            dec = setdiff(c(dec, "."), sep)[1], colClasses = classes
        )
    }
    dec <- options$dec
    if (is.null(dec)) dec <- plainDecimalMark(layout$fields)
    columns <- parse(dec)
    if (is.null(dec)) {
        marked <- vapply(columns, hasMarks, NA)
        fields <- if (any(marked)) parse(".", "character")[marked]
        dec <- findDecimalMark(unlist(lapply(fields, unique)), sep, path)
        if (dec != ".") columns <- parse(dec)
    }
    for (column in Filter(is.character, columns)) checkUtf8(column, path)
    if (!is.null(layout$labels)) {
        names(columns) <- columnNames(layout$labels, columns, path)
    }
    list(columns = columns, dec = dec)
}

hasMarks <- function(column) {
    if (!is.character(column)) return(is.double(column) && is.numeric(column))
    marked <- "^[-+]?[0-9]*[.,][0-9][-+0-9.,eE]*$"
    any(grepl(marked, column, perl = TRUE, useBytes = TRUE))
}

# From the first `lines`: the separator, the header's `labels`, how many filled
# lines are `above` the values and how many lines in all, and some `fields`.
findLayout <- function(lines, header, path) {
    sep <- findSeparator(lines)
    rows <- lapply(lines, splitFields, sep, n = 100)
    top <- findTop(rows)
    noteLeftOut("lines above the table", strtrim(lines[seq_len(top - 1)], 40))
    first <- splitFields(lines[top], sep)
    second <- splitFields(lines[min(top + 1, length(lines))], sep)
    if (is.na(header)) header <- isHeader(first, second, path)
    above <- top - 1 + header
    if (above == length(lines)) failFile(path, "it has no rows of values.")
    list(
        sep = sep, labels = if (header) first, width = length(second),
        above = above, skip = as.integer(names(lines)[above + 1]) - 1,
        fields = unique(unlist(lapply(rows[seq_along(rows) > above], `[`, -1)))
    )
}

# Titles fill fewer fields than the table, whose header may lack only one.
findTop <- function(rows) {
    filled <- vapply(rows, function(row) sum(nzchar(row)), 0)
    numbers <- vapply(rows, function(row) any(looksNumeric(row[-1])), NA)
    title <- filled == 1 & !c(numbers[-1], TRUE)
    full <- min(max(filled), max(utils::tail(filled, 3)))
    match(TRUE, filled >= full - 1 & !title, nomatch = 1)
}

isHeader <- function(first, second, path) {
    corner <- isLabel(labelKeys(first[1]), ID_LABELS, NUMBERING_LABELS)
    if (length(first) < length(second) || corner) return(TRUE)
    values <- first[-1][looksNumeric(second[seq_along(first)][-1])]
    if (!length(values)) return(!any(looksNumeric(first)))
    if (mean(looksNumeric(values) | values %in% c("", "NA")) < 0.5) return(TRUE)
    # One cell's counts, as htseq-count writes them.
    if (length(values) == 1) return(FALSE)
    failFile(
        path, "its first row (", listSome(first), ") could hold names or ",
        "values. Use readExpression(path, header = TRUE) or `header = FALSE`."
    )
}

# The file is parsed where it lies, unless it has rows that fread() trips over.
parseTable <- function(plain, path, layout, ...) {
    n <- cpp_count_rows(enc2native(plain)) - layout$above
    columns <- parseExactly(n, plain, path, layout$sep, skip = layout$skip, ...)
    if (!is.null(columns)) return(columns)
    lines <- filledLines(plain, path)
    parseLines(lines[seq_along(lines) > layout$above], path, layout$sep, ...)
}

findGenes <- function(columns, text, path) {
    leading <- leadingNames(columns)
    if (leading > 0) return(leading)
    described <- isLabel(columnKeys(columns), ANNOTATION_LABELS)
    if (any(text & !described)) return(which.max(text & !described))
    first <- columns[[1]]
    if (anyDuplicated(first) || !all(grepl("^[0-9]+$", first))) return(0)
    failFile(
        path, "its first column (", listSome(first), ") could hold ids or ",
        "values. Use readExpression(path, gene_column = 1) for ids, or ",
        "`gene_column = 0` if no column names the rows. If the rows are ",
        "cells, also give vasc() `transposed = TRUE`."
    )
}

# TRUE or NA. The corner's label alone may as well describe the header.
rowsAreCells <- function(label, rows) {
    cellish <- isLabel(labelKeys(label), "(cell|spot|barcode|nucle|entity).*")
    ids <- "^[-_.0-9]+$|[ACGT]{12}|^(?i)cell|^[a-p]{8}-1$"
    if (any(cellish) && all(grepl(ids, rows, perl = TRUE))) TRUE else NA
}
