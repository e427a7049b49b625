# Data frames, which are read by the rules for tables.

# Gives a dgCMatrix, in which NA is kept.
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
        if (!is.character(rows)) rows <- first
        if (!identical(rows, first)) named_by <- 0
    }
    text <- !vapply(columns, holdsNumbers, NA)
    misplaced <- text & seq_along(text) > named_by
    if (any(misplaced)) {
        fail(
            "Column ", listSome(names(x)[misplaced]), " of the data frame is ",
            "not numeric. Only the first column may be text, for the row names."
        )
    }
    values <- valueColumns(columns, text, named_by, NULL, refuseFrame)
    x <- columnsToSparse(columns[values], asNames(rows), nrow(x), n_threads)
    x <- withoutTotals(withoutOtherRows(x, NULL))
    checkEdges(x, refuseFrame)
    x
}

refuseFrame <- function(doubtful) {
    fail(
        "In the data frame, ", describeDoubt(doubtful), " Remove it, or pass ",
        "a matrix, all of which is taken for expression."
    )
}
