# Tables and data frames: telling genes and cells from what else they hold.

columnKeys <- function(columns) {
    if (is.null(names(columns))) return(rep(NA, length(columns)))
    labelKeys(names(columns))
}

holdsNumbers <- function(column) is.numeric(column) || is.logical(column)

# Words without one number. A column of missing values or of amounts such as 5%
# is a cell gone wrong.
isText <- function(column) {
    if (!is.character(column)) return(!holdsNumbers(column))
    wrong <- "^([-?. ]*|NA|NaN|n/a|null|#.*|[$(<]? ?[0-9.,]+ ?[%)]?)$"
    isWrong <- function(text) all(grepl(wrong, text, ignore.case = TRUE))
    !any(looksNumeric(column)) && !(isWrong(column[1]) && isWrong(column))
}

isMostlyWords <- function(column) {
    if (!is.character(column)) return(is.factor(column))
    !isTRUE(mean(looksNumeric(column)) >= 0.5)
}

isCounter <- function(column, from = 0:1) {
    if (!is.numeric(column) && !is.character(column)) return(FALSE)
    isTRUE(asNumbers(column[1]) %in% from && all(diff(asNumbers(column)) == 1))
}

# Row numbers without names after them. A few rows could be a cell's counts, and
# a made-up matrix counts on in its second column.
startsWithCounter <- function(columns) {
    length(columns) > 1 && length(columns[[1]]) >= 5 &&
        isCounter(columns[[1]]) && !isCounter(columns[[2]], columns[[2]][1])
}

# The position of the row names, which only row numbers may precede; else 0.
leadingNames <- function(columns) {
    keys <- columnKeys(columns)
    k <- Position(function(k) {
        numbers <- isLabel(keys[k], NUMBERING_LABELS) || isCounter(columns[[k]])
        !numbers || isMostlyWords(columns[[k]])
    }, seq_along(columns))
    named <- !is.na(k) && !isLabel(keys[k], ANNOTATION_LABELS) &&
        (isLabel(keys[k], ID_LABELS) || isMostlyWords(columns[[k]]))
    if (named) return(k)
    as.integer(isLabel(keys[1], ID_LABELS, NUMBERING_LABELS))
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
        other <- other | isOtherLabel(names(at)) |
            keys != "" & isLabel(keys, NUMBERING_LABELS)
    }
    before <- at < named_by
    other[before] <- other[before] | keys[before] %in% "" |
        vapply(columns[before], isCounter, NA)
    if (startsWithCounter(columns)) other[1] <- TRUE
    noteLeftOut("columns that are not expression", names(at)[open & other])
    values <- at[open & !other]
    if (is.null(leave_out)) checkCompact(values, c(named_by, at[other]), refuse)
    values
}

# Cells stand together, so a few columns that `others` part from most are not.
checkCompact <- function(values, others, refuse) {
    side <- findInterval(values, sort(others)) + 1
    sizes <- tabulate(side)
    apart <- side != which.max(sizes) & sizes[side] <= 10
    if (any(apart)) refuse(names(values)[apart])
}

columnsToSparse <- function(columns, rows, n_rows, n_threads) {
    checkShape(n_rows, length(columns))
    x <- cpp_sparse_from_list(columns, n_rows, n_threads)
    x@Dimnames <- list(rows, names(columns))
    x
}

withoutOtherRows <- function(x, leave_out) {
    other <- isOtherLabel(rownames(x)) | rownames(x) %in% leave_out
    noteLeftOut("rows that are not expression", rownames(x)[other])
    if (any(other)) x[!other, , drop = FALSE] else x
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
checkEdges <- function(x, refuse, labels = colnames(x)) {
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
    if (length(doubtful)) refuse(labels[doubtful])
}

describeDoubt <- function(doubtful) {
    paste0(
        "column ", listSome(doubtful), " is unlike the others, and could hold ",
        "ids or annotations rather than expression."
    )
}
