# Delimited tables: finding the header, the separator and the decimal mark.

readTable <- function(path, dec = NULL, header = NA, gene_column = NULL) {
    lines <- readText(path)
    # Spreadsheets write an empty row as bare separators.
    lines <- lines[grepl("[^[:space:],;\"]", lines, useBytes = TRUE)]
    if (!length(lines)) failFile(path, "it is empty.")
    if (!all(validUTF8(lines))) {
        failFile(path, "it is not UTF-8 text. Save it as \"CSV UTF-8\".")
    }
    sep <- findSeparator(lines)
    rows <- lapply(utils::head(lines, 50), splitFields, sep)
    top <- findTop(rows)
    titles <- lines[seq_len(top - 1)]
    noteLeftOut("lines above the table", strtrim(titles, 40))
    if (is.na(header)) header <- isHeader(rows[[top]], rows[top + 1], path)
    lines <- lines[seq_along(lines) >= top + header]
    if (!length(lines)) failFile(path, "it has no rows of values.")
    if (is.null(dec)) dec <- findDecimalMark(lines, sep, path)
    columns <- parseRows(lines, sep, dec, path)
    if (header) names(columns) <- columnNames(rows[[top]], columns, path)
    tableToMatrix(columns, dec, gene_column, path)
}

splitFields <- function(line, sep) {
    # A title may hold a lone quote, which scan() warns of.
    suppressWarnings(scan(
        text = line, what = "", sep = trimws(sep, whitespace = " "),
        quote = "\"", na.strings = character(), strip.white = TRUE, quiet = TRUE
    ))
}

# The one that splits most of the last rows alike. Commas come after semicolons
# and tabs, beside which they are decimal marks.
findSeparator <- function(lines, separators = c("\t", ";", ",", " ")) {
    agreement <- vapply(separators, function(sep) {
        widths <- lengths(lapply(utils::tail(lines, 10), splitFields, sep))
        max(tabulate(widths[widths > 1]))
    }, 0)
    separators[which.max(agreement)]
}

# Titles fill fewer fields than the table, whose header may lack only one.
findTop <- function(rows) {
    filled <- vapply(rows, function(row) sum(nzchar(row)), 0)
    numbers <- vapply(rows, function(row) any(looksNumeric(row[-1])), NA)
    title <- filled == 1 & !c(numbers[-1], TRUE)
    full <- min(max(filled), max(utils::tail(filled, 3)))
    match(TRUE, filled >= full - 1 & !title, nomatch = 1)
}

looksNumeric <- function(text) {
    grepl("^[-+]?[.,]?[0-9][0-9., \u00a0]*([eE][-+]?[0-9]+)?$", text)
}

isHeader <- function(first, following, path) {
    second <- following[[1]]
    if (length(first) < length(second) || !nzchar(first[1])) return(TRUE)
    values <- first[-1][looksNumeric(second[seq_along(first)][-1])]
    if (!length(values)) return(!any(looksNumeric(first)))
    if (mean(looksNumeric(values) | values %in% c("", "NA")) < 0.5) return(TRUE)
    if (length(values) == 1 || anyDuplicated(values)) return(FALSE)
    failFile(
        path, "its first row (", listSome(first), ") could hold names or ",
        "values. Use readExpression(path, header = TRUE) or `header = FALSE`."
    )
}

findDecimalMark <- function(lines, sep, path) {
    if (sep == ",") return(".")
    firstField <- function(pattern) {
        field <- sprintf("(?<=%1$s) *\"?-?%2$s\"? *(?=%1$s|$)", sep, pattern)
        found <- regmatches(lines, regexpr(field, lines, perl = TRUE))
        utils::head(found, 1)
    }
    # 1,234 may be a thousand and more; so may 1.234 where semicolons separate.
    grouped <- "[1-9]\\d{0,2}[%s]\\d{3}"
    decimal <- paste0("(?!", grouped, "(?![\\deE]))\\d*[%s]\\d+([eE].?\\d+)?")
    for (mark in c(",", if (sep == ";") ".")) {
        if (length(firstField(sprintf(decimal, mark, mark)))) return(mark)
    }
    unclear <- firstField(sprintf(grouped, if (sep == ";") ",." else ","))
    if (!length(unclear)) return(".")
    failFile(
        path, "the mark in ", trimws(unclear), " could set off decimals or ",
        "thousands. Save it without thousands marks, or use ",
        "readExpression(path, dec = \"", gsub("[^,.]", "", unclear), "\")."
    )
}

# An unnamed list of columns, with a row for every line.
parseRows <- function(lines, sep, dec, path, ...) {
    if (sep == dec) failFile(path, "commas separate its fields. Omit `dec`.")
    copy <- withr::local_tempfile()
    writeLines(lines, copy, useBytes = TRUE)
    columns <- tryCatch(
        strictly(path, data.table::fread(
            file = copy, sep = sep, dec = dec, header = FALSE, skip = 0,
            na.strings = NULL, integer64 = "double", encoding = "UTF-8",
            data.table = FALSE, showProgress = FALSE, nThread = 1, ...
        )),
        vasc_file_error = function(e) NULL
    )
    # fread() also skips irregular first lines, and says nothing.
    if (NROW(columns) != length(lines)) failRagged(lines, sep, path)
    unname(as.list(columns))
}

failRagged <- function(lines, sep, path) {
    widths <- vapply(lines, function(line) length(splitFields(line, sep)), 0)
    usual <- which.max(tabulate(widths))
    odd <- which.max(widths != usual | grepl("^[^\"]*\"[^\"]*$", lines))
    failFile(
        path, "it is truncated or irregular. Most rows have ", usual,
        " fields, but the row that starts ", listSome(strtrim(lines[odd], 30)),
        " has ", widths[odd], ", or a quote is not closed."
    )
}

columnNames <- function(names, columns, path) {
    width <- length(columns)
    # Either the header or the rows may end in a separator that the other lacks.
    if (isBlank(columns[[width]]) && length(names) < width) {
        names <- c(names, "")
    }
    if (length(names) > width && !nzchar(names[width + 1])) {
        names <- names[-(width + 1)]
    }
    # write.table() gives the gene column no name.
    if (length(names) == width - 1) names <- c("", names)
    if (length(names) != width) {
        failFile(
            path, "it is truncated or irregular. Its header has ",
            length(names), " fields and its rows have ", width, "."
        )
    }
    names
}

isBlank <- function(column) {
    all(if (is.character(column)) !nzchar(column) else is.na(column))
}
