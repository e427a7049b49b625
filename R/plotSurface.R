#' Plot genes as surfaces over the map
#'
#' The decoder gives a value at every point of the map, not only at the cells.
#' This draws that surface with the cells on top. It is left blank far from any
#' cell, where the model has seen no data. Both axes have one scale.
#'
#' @param fit A fit from [vasc()] with two components.
#' @param genes A character vector of gene names, which get a panel each.
#' @param type A string: `"expression"` for the denoised value, on the log scale
#'     of [predict.vasc()], or `"dropout"` for the dropout probability.
#' @param reach A number from 0 to 0.25: how far the surface extends from the
#'     cells, as a share of the map's longer side.
#' @param point_size A number, or `NULL` to suit the number of cells. 0 leaves
#'     the cells out, which helps where they are dense.
#' @param zoom Flag: whether to leave out a few cells that lie further from the
#'     others than their whole width. A caption counts them.
#' @inheritParams plotMap
#' @return A ggplot.
#' @examples
#' sim <- simulateCells()
#' fit <- vasc(sim$counts)
#' plotSurface(fit, c("gene1", "gene2"))
#' @export
plotSurface <- function(fit, genes, type = c("expression", "dropout"),
                        reach = 0.05, point_size = NULL, shared_scale = FALSE,
                        zoom = TRUE) {
    fit <- openFit(fit)
    checkSurface(fit, genes)
    type <- rlang::arg_match(type)
    checkNumber(reach, 0, 0.25)
    checkFlag(shared_scale)
    checkFlag(zoom)
    map <- drawnCells(fit, list())$embedding
    far <- zoom & isFar(cellPositions(map, c(1, 2)))
    map <- map[!far, , drop = FALSE]
    genes <- unique(genes)
    if (is.null(point_size)) {
        point_size <- pointSize(nrow(map), length(genes)) / 2
    }
    checkNumber(point_size, 0, 100)

    grid <- surfaceGrid(map, reach)
    values <- surfaceValues(fit, grid, genes, type)
    ranges <- if (!shared_scale) ownRanges(values)
    own <- !is.null(ranges)
    pixels <- list(cells = cellPositions(grid$points, c(1, 2)))
    surface <- stackCells(list(pixels), values, ranges, NULL)
    whole <- wholeSurface(length(grid$near))
    ggplot2::ggplot(surface, ggplot2::aes(.data$x, .data$y)) +
        ggplot2::geom_raster(numberMapping("fill", own), stat = whole) +
        surfaceCells(map, point_size) +
        numberScale("fill", valueTitle(type, fit), "transparent", own) +
        mapFacets(NULL, genes, ranges, FALSE, c(1, 2)) +
        ggplot2::labs(caption = if (any(far)) {
            paste0("Far-off cells (", withCommas(sum(far)), ") are left out.")
        }) +
        paperTheme() +
        mapAxes(list(map), c(1, 2))
}

# A stat that refuses facets which cut the surfaces up, or pile them up.
wholeSurface <- function(n_pixels) {
    panelStat(function(pixels, scales) {
        if (nrow(pixels) == n_pixels) return(pixels)
        fail("A surface is for all cells, and takes no facets added by hand.")
    })
}

# For each gene, its value at each pixel.
surfaceValues <- function(fit, grid, genes, type) {
    near <- grid$points[grid$near, , drop = FALSE]
    decoded <- decodeAt(fit, near, genes, type)
    lapply(seq_along(genes), function(gene) {
        replace(rep(NA_real_, length(grid$near)), grid$near, decoded[gene, ])
    })
}

checkSurface <- function(fit, genes) {
    checkThat(ncol(fit$embedding) == 2, "fit", paste(
        "a two-dimensional map to carry a surface; refit with",
        "`ncomponents = 2`, or use `plot(fit, colour_by = genes)`"
    ))
    checkThat(
        is.character(genes) && length(genes) > 0, "genes",
        "one or more gene names"
    )
    unknown <- unknownGenes(genes, fit)
    if (length(unknown) > 0) {
        fail("The fit has no gene named ", listSome(unknown), ".")
    }
}

# Square pixels over the map, and which of them are `near` a cell. Cells are
# rounded to pixels first, so that a million need no search for neighbours.
surfaceGrid <- function(map, reach, pixels = 150) {
    radius <- round(reach * pixels)
    box <- widened(lapply(cellPositions(map, c(1, 2)), range), 1 / 2)
    step <- if (longerSide(box) > 0) longerSide(box) / pixels else 1
    ticks <- lapply(box, function(ends) {
        ends[1] + step * seq(-radius, ceiling(diff(ends) / step) + radius)
    })
    across <- length(ticks$x)
    at <- round(sweep(map, 2, unlist(box[1, ])) / step) + radius
    occupied <- unique(at[, 1] + across * at[, 2] + 1)
    disc <- expand.grid(x = -radius:radius, y = -radius:radius)
    disc <- disc[disc$x^2 + disc$y^2 <= radius * (radius + 1), ]
    near <- logical(prod(lengths(ticks)))
    for (shift in disc$x + across * disc$y) near[occupied + shift] <- TRUE
    list(points = unname(as.matrix(expand.grid(ticks))), near = near)
}

# White dots with dark rims show on both ends of the colour scale.
surfaceCells <- function(map, size) {
    if (size == 0) return(NULL)
    ggplot2::geom_point(
        data = cellPositions(map, c(1, 2)), shape = 21, fill = "white",
        size = size, stroke = size / 5, alpha = min(0.8, size)
    )
}
