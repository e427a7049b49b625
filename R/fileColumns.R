# Tables and data frames: telling genes and cells from what else they hold.

# These are matched to labelKeys(). None may be a gene's symbol, as GC, IDS, row
# and y are, since genes may be in rows or in columns.
ID_LABELS <- c(
    "(ncbi|entrez|ensembl|hgnc|mgi)(gene)?(ids?)?", "id|names?|symbols?",
    "(gene|feature|transcript|probe|cell|barcode|entity|sample)(s|ids?|names?)?"
)
NUMBERING_LABELS <- c("", "unnamed\\d*", "index", "row(id|names?|number)")
ANNOTATION_LABELS <- c(
    "chr|chrom|chromosome(name)?|seqnames?|strand|description|width",
    "(gene|tx)?(start|end|stop)(pos|position)?|gc(content|percent)|taxid",
    "(gene|transcript|exon|eff|effective)?length(bp|kb)?",
    "(seurat)?clusters?|leiden|louvain|batch|label|(cell|gene|bio)type",
    "condition|donor|plate|replicate|time(point)?|day|age|sex|stage",
    "fov|area|volume|(center|centroid)[xyz]|[xyz]centroid|(umap|tsne)\\d"
)
SUMMARY_LABELS <- c(
    "(grand|row|col|column)?(total|sum|mean|average|median)s?",
    "(total|mean|avg|sum)(counts?|umis?|reads|expr|expression|features)(mt)?",
    "basemean|variance|librarysize|sizefactors?|(percent|pct)(counts)?(mt|mito)",
    "n(counts|cells|genes|umis?)(bycounts)?|n(count|feature)(rna|sct)",
    # From htseq-count and STAR.
    "n?nofeature|n?ambiguous|toolowaqual|notaligned|alignmentnotunique",
    "nunmapped|nmultimapping"
)

isOtherLabel <- function(keys) {
    isLabel(keys, ID_LABELS, ANNOTATION_LABELS, SUMMARY_LABELS)
}

columnKeys <- function(columns) {
    if (is.null(names(columns))) return(rep(NA, length(columns)))
    labelKeys(names(columns))
}

# A data frame as a dgCMatrix, by the rules for tables. NA is kept.
frameToSparse <- function(x, n_threads = 1) {
    x <- as.data.frame(x, optional = TRUE)
    rows <- if (.row_names_info(x) > 0) attr(x, "row.names")
    if (any(lengths(x) != nrow(x))) {
        x <- do.call(data.frame, c(lapply(x, unclass), check.names = FALSE))
    }
    columns <- as.list(x)
    named_by <- leadingNames(columns)
    if (named_by > 0) {
        first <- asNames(columns[[named_by]])
        # Numbers as row names are what is left of a subset.
        if (!is.character(rows) || identical(rows, first)) rows <- first
        if (!identical(rows, first)) named_by <- 0
    }
    text <- !vapply(columns, function(v) is.numeric(v) || is.logical(v), NA)
    if (any(text & seq_along(text) > named_by)) {
        fail(
            "Column ", listSome(names(x)[text & seq_along(text) > named_by]),
            " of the data frame is not numeric. Only the first column may be ",
            "text, for the row names."
        )
    }
    refuse <- function(doubtful) {
        fail(
            "In the data frame, ", describeDoubt(doubtful), " Remove it, or ",
            "pass a matrix, all of which is taken for expression."
        )
    }
    values <- valueColumns(columns, text, named_by, NULL, refuse)
    x <- columnsToSparse(columns[values], asNames(rows), n_threads, nrow(x))
    kept <- valueRows(x, NULL)
    x <- withoutTotals(if (length(kept) < nrow(x)) x[kept, , drop = FALSE] else x)
    checkEdges(x, values, refuse)
    x
}

# Words without one number. A column of missing values is a cell gone wrong.
isText <- function(column) {
    if (!is.character(column)) return(!is.numeric(column) && !is.logical(column))
    missing <- "^([-?. ]*|NA|NaN|n/a|null|#.*|[$(<]? ?[0-9.,]+ ?[%)]?)$"
    !any(looksNumeric(column)) && !all(grepl(missing, column, ignore.case = TRUE))
}

isCounter <- function(column) {
    values <- if (!is.factor(column)) asNumbers(column)
    isTRUE(values[1] %in% 0:1 && all(diff(values) == 1))
}

# The position of the row names, which only row numbers may precede; else 0.
leadingNames <- function(columns) {
    keys <- columnKeys(columns)
    isWords <- function(column) {
        is.factor(column) ||
            is.character(column) && !isTRUE(mean(looksNumeric(column)) >= 0.5)
    }
    for (k in seq_along(columns)) {
        if (isLabel(keys[k], ANNOTATION_LABELS)) break
        if (isWords(columns[[k]])) return(k)
        if (isLabel(keys[k], NUMBERING_LABELS) || isCounter(columns[[k]])) next
        if (isLabel(keys[k], ID_LABELS)) return(k)
        break
    }
    id <- isLabel(keys[1], ID_LABELS, NUMBERING_LABELS)
    as.integer(length(columns) > 1 && id)
}

asNames <- function(column) {
    if (isBlank(column)) return(NULL)
    if (is.double(column) && !is.object(column)) {
        if (any(abs(column) > 2^53, na.rm = TRUE)) {
            fail(
                "Ids such as ", max(column, na.rm = TRUE), " have lost digits ",
                "as numbers. Read that column as text, or pass the file's path."
            )
        }
        return(sprintf("%.16g", column))
    }
    as.character(column)
}

# The positions of the columns of expression, named by their labels.
valueColumns <- function(columns, text, named_by, leave_out, refuse) {
    at <- seq_along(columns)
    names(at) <- nameOr(names(columns), at)
    keys <- columnKeys(columns)
    blank <- keys %in% c("", NA)
    blank[blank] <- vapply(columns[blank], isBlank, NA)
    open <- at != named_by & !blank
    other <- text | names(at) %in% leave_out
    flag <- vapply(columns, function(v) is.logical(v) && !isBlank(v), NA)
    if (any(open & !other & !flag)) other <- other | flag
    # A table's one column of numbers is its cell, whatever it is called.
    if (sum(open & !other) > 1) {
        other <- other | isOtherLabel(keys) |
            keys != "" & isLabel(keys, NUMBERING_LABELS)
    }
    before <- at < named_by
    other[before] <- other[before] | keys[before] %in% "" |
        vapply(columns[before], isCounter, NA)
    noteLeftOut("columns that are not expression", names(at)[open & other])
    values <- at[open & !other]
    # Annotations come before the cells, and may be numbers or text.
    front <- c(named_by, at[text])
    doubtful <- values < max(0, front[front < stats::median(values)], na.rm = TRUE)
    if (is.null(leave_out) && any(doubtful)) refuse(names(values)[doubtful])
    values
}

columnsToSparse <- function(columns, rows, n_threads, n = length(columns[[1]])) {
    checkShape(n, length(columns))
    x <- cpp_sparse_from_list(columns, n, n_threads)
    x@Dimnames <- list(rows, names(columns))
    x
}

valueRows <- function(x, leave_out) {
    other <- which(
        isOtherLabel(labelKeys(rownames(x))) | rownames(x) %in% leave_out
    )
    noteLeftOut("rows that are not expression", rownames(x)[other])
    setdiff(seq_len(nrow(x)), other)
}

# A first or last row or column that is the sum of the others, by any name.
withoutTotals <- function(x) {
    sums <- list(Matrix::rowSums(x), Matrix::colSums(x))
    isHalf <- function(part, all) isTRUE(all(abs(2 * part - all) <= 1e-4 * all))
    totals <- lapply(1:2, function(axis) {
        own <- sums[[axis]]
        across <- sums[[3 - axis]]
        if (length(own) < 3 || sum(across > 0, na.rm = TRUE) < 3) return(NULL)
        Filter(function(k) {
            isHalf(own[k], sum(own)) &&
                isHalf(if (axis == 1) x[k, ] else x[, k], across)
        }, c(1, length(own)))
    })
    if (!length(unlist(totals))) return(x)
    noteLeftOut("totals", unlist(Map(nameOr, dimnames(x), totals)))
    keep <- Map(function(n, out) setdiff(seq_len(n), out), dim(x), totals)
    x[keep[[1]], keep[[2]], drop = FALSE]
}

# Annotations under other names stand first or last, and unlike the cells beside
# them have fractions, or differ in nearly every row and are never zero.
checkEdges <- function(x, values, refuse) {
    if (nrow(x) < 20 || ncol(x) < 3 || anyNA(x@x)) return(invisible())
    first <- seq_len(min(ncol(x), 20))
    doubtful <- lapply(list(first, ncol(x) + 1 - first), function(edge) {
        entries <- lapply(edge, function(k) {
            x@x[seq.int(x@p[k] + 1, length.out = x@p[k + 1] - x@p[k])]
        })
        filled <- lengths(entries)
        distinct <- lengths(lapply(entries, unique))
        fractions <- vapply(entries, function(v) any(v != round(v)), NA)
        varied <- filled >= nrow(x) - 1 & distinct >= min(0.9 * nrow(x), 1000)
        unusual <- stats::median(filled) < 0.75 * nrow(x) |
            stats::median(distinct) < distinct / 2
        odd <- varied & unusual | fractions & mean(fractions[filled > 0]) < 0.5
        edge[cumsum(!odd) == 0]
    })
    doubtful <- sort(unlist(doubtful))
    if (!length(doubtful)) return(invisible())
    refuse(if (is.null(colnames(x))) names(values)[doubtful] else colnames(x)[doubtful])
}

describeDoubt <- function(doubtful) {
    paste0(
        "column ", listSome(doubtful), " is unlike the others, and could hold ",
        "ids or annotations rather than expression."
    )
}
