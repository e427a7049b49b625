#' Plot genes as surfaces over the map
#'
#' The decoder gives a value at every point of the map, not only at the cells.
#' This draws that surface with the cells on top. It is left blank far from any
#' cell, where the model has seen no data.
#'
#' @param fit A fit from [vasc()] with two components.
#' @param genes A character vector of gene names, which get a panel each.
#' @param type A string: `"expression"` for the denoised value, as log2(1 +
#'     depth-normalised value), or `"dropout"` for the dropout probability.
#' @param reach A number from 0 to 0.25: how far the surface extends from the
#'     cells, as a share of the length of each axis.
#' @param point_size A number, or `NULL` to suit the number of cells. 0 leaves
#'     the cells out, which helps where they are dense.
#' @return A ggplot.
#' @examples
#' sim <- simulateCells()
#' fit <- vasc(sim$counts)
#' plotSurface(fit, c("gene1", "gene2"))
#' @export
plotSurface <- function(fit, genes, type = c("expression", "dropout"),
                        reach = 0.05, point_size = NULL) {
    checkSurface(fit, genes)
    type <- rlang::arg_match(type)
    checkNumber(reach, 0, 0.25)
    map <- fit$embedding
    genes <- unique(genes)
    if (is.null(point_size)) {
        point_size <- pointSize(nrow(map), length(genes)) / 2
    }
    checkNumber(point_size, 0, 100)

    grid <- surfaceGrid(map, reach)
    values <- matrix(NA_real_, length(grid$near), length(genes))
    values[grid$near, ] <- t(decodeAt(
        fit, grid$points[grid$near, , drop = FALSE], genes, type
    ))
    surface <- data.frame(
        cellPositions(grid$points, c(1, 2)), value = c(values),
        gene = factor(genes, genes)[col(values)]
    )
    ggplot2::ggplot(surface, ggplot2::aes(.data$x, .data$y)) +
        ggplot2::geom_raster(ggplot2::aes(fill = .data$value)) +
        surfaceCells(map, point_size) +
        numberScale("fill", VALUE_TITLES[[type]], "transparent") +
        ggplot2::facet_wrap("gene") +
        paperTheme() +
        mapAxes(list(map), c(1, 2))
}

checkSurface <- function(fit, genes) {
    checkFit(fit)
    checkThat(ncol(fit$embedding) == 2, "fit", paste(
        "a two-dimensional map to carry a surface; refit with",
        "`ncomponents = 2`, or use `plot(fit, colour_by = genes)`"
    ))
    checkThat(
        is.character(genes) && length(genes) > 0, "genes",
        "one or more gene names"
    )
    unknown <- setdiff(genes, fit$model$genes)
    if (length(unknown) > 0) {
        fail("The fit has no gene named ", listSome(unknown), ".")
    }
}

# Pixels over the map, and which of them are `near` a cell. Cells are rounded
# to pixels first, so that a million of them need no search for neighbours.
surfaceGrid <- function(map, reach, pixels = 150) {
    radius <- round(reach * pixels)
    low <- apply(map, 2, min)
    step <- (apply(map, 2, max) - low) / pixels
    step[step == 0] <- 1 / pixels
    side <- pixels + 2 * radius + 1
    at <- round(scale(map, low, step)) + radius
    occupied <- unique(at[, 1] + side * at[, 2] + 1)
    disc <- expand.grid(x = -radius:radius, y = -radius:radius)
    disc <- disc[disc$x^2 + disc$y^2 <= radius * (radius + 1), ]
    near <- logical(side^2)
    for (shift in disc$x + side * disc$y) near[occupied + shift] <- TRUE
    ticks <- function(i) low[[i]] + step[[i]] * (seq_len(side) - 1 - radius)
    list(points = as.matrix(expand.grid(ticks(1), ticks(2))), near = near)
}

# White dots with dark rims show on both ends of the colour scale.
surfaceCells <- function(map, size) {
    if (size == 0) return(NULL)
    ggplot2::geom_point(
        data = cellPositions(map, c(1, 2)), shape = 21, fill = "white",
        size = size, stroke = size / 5, alpha = min(0.8, size)
    )
}
