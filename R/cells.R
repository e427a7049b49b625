# Lines up anything that has a value for each cell with the cells.

# `values` is a vector, a factor, or a matrix or data frame with cells in rows.
# `cells` holds the cells' names, or is NULL. Values of other cells are dropped.
matchCells <- function(values, cells, n_cells, argument) {
    if (inherits(values, "DataFrame")) {
        values <- as.data.frame(values, optional = TRUE)
    }
    if (inherits(values, "Rle")) values <- S4Vectors::decode(values)
    checkThat(
        is.atomic(values) && length(dim(values)) <= 2 || is.data.frame(values),
        argument, "a vector, a factor, a matrix or a data frame"
    )
    names <- namesOfValues(values, cells)
    if (is.null(names) || is.null(cells) || identical(names, unname(cells))) {
        checkOnePerCell(values, n_cells, argument)
        return(values)
    }
    at <- locateCells(cells, names, argument)
    if (length(dim(values)) == 2) values[at, , drop = FALSE] else values[at]
}

# As matchCells(), for the cells that a fit was made from.
matchFitCells <- function(values, fit, argument) {
    cells <- rownames(fit$embedding)
    values <- matchCells(values, cells, nrow(fit$embedding), argument)
    if (is.null(cells) || is.null(namesOfValues(values, cells))) {
        checkCellOrder(fit, argument)
    }
    values
}

# getVASC() marks a fit whose object holds as many cells in another order, since
# a position could then mean either.
checkCellOrder <- function(fit, argument) {
    if (!isTRUE(fit[["reordered"]])) return(invisible())
    fail(
        "`", argument, "` cannot be matched by position, since the object's ",
        "cells were reordered after runVASC(). Name the values by cell, as in ",
        "setNames(object$label, colnames(object)), or use runVASC() again."
    )
}

namesOfValues <- function(values, cells) {
    names <- if (length(dim(values)) == 2) rownames(values) else names(values)
    if (is.data.frame(values) && is.integer(attr(values, "row.names"))) {
        # Taking some rows leaves their old numbers, which look like ids.
        if (.row_names_info(values) <= 0 || !all(cells %in% names)) return(NULL)
        if (setequal(cells, seq_along(names)) && !identical(cells, names)) {
            fail(
                "A data frame's row names could be the cells' ids or old row ",
                "numbers. Set them to NULL, or to as.character() of the ids."
            )
        }
    }
    if (any(nzchar(names))) unname(names)
}

checkOnePerCell <- function(values, n_cells, argument) {
    checkThat(NROW(values) == n_cells, argument, paste0(
        "one ", if (length(dim(values)) == 2) "row" else "value",
        " for each of the ", withCommas(n_cells), " cells, not ",
        withCommas(NROW(values))
    ))
}

# The position of each cell among the values' names.
locateCells <- function(cells, names, argument) {
    at <- match(cells, names)
    if (anyNA(at)) {
        # read.csv() and data.frame() respell barcodes in a header.
        respelled <- lapply(list(cells, names), make.names)
        if (all(respelled[[1]] %in% respelled[[2]])) {
            return(locateCells(respelled[[1]], respelled[[2]], argument))
        }
        fail(
            "`", argument, "` has names, such as ", listSome(names[1]),
            ", but no value named for ", withCommas(sum(is.na(at))), " of the ",
            withCommas(length(cells)), " cells: ",
            listSome(cells[is.na(at)], 3), ". Give one for each cell, or drop ",
            "the names if the values are in the cells' order."
        )
    }
    repeated <- cells[duplicated(cells) | cells %in% names[duplicated(names)]]
    if (length(repeated) > 0) {
        fail(
            "`", argument, "` cannot be matched by name, since more than one ",
            "cell is named ", listSome(unique(repeated), 3), ". Make the ",
            "names unique, or drop them if the values are in the cells' order."
        )
    }
    at
}
