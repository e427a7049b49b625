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
    takeCells(values, locateCells(cells, names, argument))
}

takeCells <- function(values, at) {
    if (length(dim(values)) == 2) values[at, , drop = FALSE] else values[at]
}

# As matchCells(), for the cells that a fit was made from. For a fit from
# getVASC(), `values` may name the object's columns, or be for the object's
# cells alone; the fit's other cells then get NA.
matchFitCells <- function(values, fit, argument) {
    cells <- rownames(fit$embedding)
    n_cells <- nrow(fit$embedding)
    fromObject <- function(values) {
        takeCells(values, match(seq_len(n_cells), objectCells(fit)))
    }
    if (namesObjectColumns(values, fit)) {
        return(fromObject(columnValues(objectColumns(fit)[values])))
    }
    if (isSubset(fit, NROW(values))) {
        own <- objectCells(fit)
        values <- matchCells(values, cells[own], length(own), argument)
        return(fromObject(values))
    }
    if (rlang::is_string(values) && n_cells > 1) {
        failOnColumn(values, names(objectColumns(fit)), argument)
    }
    values <- matchCells(values, cells, n_cells, argument)
    if (is.null(cells) || is.null(namesOfValues(values, cells))) {
        checkCellOrder(fit, argument)
    }
    values
}

# getVASC() notes in a fit's `object` where that object's `cells` are among the
# fit's, and its `columns` for them. Any other fit stands for all of its cells.
objectCells <- function(fit) {
    cells <- fit[["object"]]$cells
    if (is.null(cells)) seq_len(nrow(fit$embedding)) else cells
}

objectColumns <- function(fit) fit[["object"]]$columns

# Whether the fit's object has these `n` cells, and the fit has more.
isSubset <- function(fit, n = length(objectCells(fit))) {
    n < nrow(fit$embedding) && n == length(objectCells(fit))
}

namesObjectColumns <- function(values, fit) {
    rlang::is_bare_character(values) && is.null(attributes(values)) &&
        length(values) %in% seq_len(length(objectCells(fit)) - 1) &&
        all(values %in% names(objectColumns(fit)))
}

# One column of a list or table as a vector, and several as a data frame.
columnValues <- function(columns) {
    columns <- lapply(as.list(columns), function(column) {
        if (inherits(column, "Rle")) S4Vectors::decode(column) else column
    })
    if (length(columns) == 1) columns[[1]] else list2DF(columns)
}

nameByCell <- function(values, cells) {
    if (anyDuplicated(cells)) return(values)
    if (is.list(values)) rownames(values) <- cells else names(values) <- cells
    values
}

failOnColumn <- function(absent, columns, argument) {
    fail(
        "`", argument, "` must be a value for each cell, or names of ",
        "columns. There is no column ", listSome(absent),
        if (length(columns) > 0) {
            paste0(" among ", listSome(columns, 20), ".")
        } else {
            ". A fit knows an object's columns if it comes from getVASC()."
        }
    )
}

# getVASC() marks a fit whose object holds as many cells in another order, since
# a position could then mean either.
checkCellOrder <- function(fit, argument) {
    if (!isTRUE(fit[["reordered"]])) return(invisible())
    fail(
        "`", argument, "` cannot be matched by position, since the object's ",
        "cells were reordered after runVASC(). Give a column's name, name the ",
        "values as in setNames(object$label, colnames(object)), or use ",
        "runVASC() again."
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
