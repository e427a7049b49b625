#' Draw any map of cells
#'
#' Draws the coordinates from one method, or from several side by side, in the
#' style of [plot.vasc()].
#'
#' Up to 20 labels get colours that stay apart under red-green colour
#' blindness. Above 7 labels the points also differ in shape, and above 20 the
#' colours are used again with other shapes. Missing values are grey. Labels
#' are drawn interleaved, so that no group covers another, and high numbers are
#' drawn over low ones.
#'
#' @param coordinates A numeric matrix or data frame with one row per cell, a
#'     fit from [vasc()], or a named list of these for the same cells, such as
#'     `fit$snapshots`. Each map in a list gets its own panel and axes.
#' @param colour_by `NULL`, or a vector with one value per cell: labels, an
#'     ordered factor (which gets ordered colours) or numbers. A matrix or data
#'     frame with one row per cell gives a panel for each column, on one colour
#'     scale.
#' @param dims One or two whole numbers: the columns to draw. A single
#'     dimension is drawn as a strip, whose height means nothing.
#' @param point_size A number, or `NULL` to suit the number of cells.
#' @param legend_title A string, or `NULL` for no title.
#' @param show_labels `TRUE` writes each label on its cells. `NA` does so above
#'     40 labels, where a legend would no longer fit. `FALSE` never does, and
#'     always keeps the legend.
#' @param background `NULL`, or the coordinates of other cells on the same map,
#'     as a numeric matrix, data frame or fit. They are drawn beneath in grey.
#' @return A ggplot.
#' @seealso [plot.vasc()], which can also colour by genes.
#' @examples
#' sim <- simulateCells()
#' fit <- vasc(sim$counts)
#' pca <- prcomp(log1p(t(as.matrix(sim$counts))), rank. = 2)$x
#' plotMap(list(VASC = fit, PCA = pca), colour_by = sim$cells$label)
#' @importFrom rlang .data
#' @export
plotMap <- function(coordinates, colour_by = NULL, dims = c(1, 2),
                    point_size = NULL, legend_title = NULL, show_labels = NA,
                    background = NULL) {
    maps <- asMaps(coordinates)
    if (!is.null(background)) background <- asCoordinates(background)
    width <- min(vapply(maps, ncol, 0L), ncol(background))
    if (missing(dims)) dims <- utils::head(dims, width)
    checkDims(dims, width)
    n_cells <- nrow(maps[[1]])
    if (!is.null(point_size)) checkNumber(point_size, 0, 100)
    if (!is.null(legend_title)) checkString(legend_title)
    checkFlag(show_labels, na = TRUE)

    colours <- colourColumns(colour_by, n_cells)
    cells <- stackCells(maps, colours, dims)
    n_panels <- length(maps) * length(colours)
    if (is.null(point_size)) {
        point_size <- pointSize(max(n_cells, nrow(background)), n_panels)
    }
    ggplot2::ggplot(cells, ggplot2::aes(.data$x, .data$y)) +
        backgroundLayer(background, dims, point_size) +
        paperTheme() +
        cellLayers(cells, point_size, legend_title, show_labels) +
        mapFacets(maps, colours) +
        mapAxes(maps, dims)
}

asMaps <- function(coordinates) {
    if (!rlang::is_bare_list(coordinates)) {
        return(list(asCoordinates(coordinates)))
    }
    checkThat(
        length(coordinates) > 0 && rlang::is_dictionaryish(coordinates),
        "coordinates", paste(
            "one map, or a list of one or more maps with distinct names, such",
            "as `list(VASC = fit, PCA = pca)`"
        )
    )
    maps <- lapply(coordinates, asCoordinates, name = "coordinates")
    sizes <- unique(vapply(maps, nrow, 0L))
    checkThat(length(sizes) == 1, "coordinates", paste(
        "maps of the same cells, but their numbers of rows are", listSome(sizes)
    ))
    maps
}

asCoordinates <- function(x, name = deparse(substitute(x))) {
    force(name)
    if (inherits(x, "vasc")) x <- x$embedding
    if (is.data.frame(x) || is.numeric(x)) x <- as.matrix(x)
    checkThat(
        is.numeric(x) && length(x) > 0 && all(is.finite(x)), name,
        "a fit from vasc(), or a matrix of finite numbers with one row per cell"
    )
    x
}

checkDims <- function(dims, width) {
    checkThat(
        is.numeric(dims) && length(dims) %in% c(1, 2) &&
            isWithin(dims, 1, width, whole = TRUE) && !anyDuplicated(dims),
        "dims", paste("one or two different whole numbers from 1 to", width)
    )
}

# A list with a vector for each panel: all numbers, all factors, or one NULL.
colourColumns <- function(colour_by, n_cells) {
    if (is.null(colour_by)) return(list(NULL))
    tabular <- is.matrix(colour_by) || is.data.frame(colour_by)
    columns <- if (tabular) {
        as.list(as.data.frame(colour_by))
    } else {
        list(colour_by)
    }
    checkThat(
        length(columns) > 0 && all(vapply(columns, is.atomic, NA)), "colour_by",
        "a vector, a factor, a matrix or a data frame"
    )
    checkThat(all(lengths(columns) == n_cells), "colour_by", paste0(
        "one ", if (tabular) "row" else "value", " for each of the ",
        withCommas(n_cells), " cells, not ", withCommas(NROW(colour_by))
    ))
    numbers <- vapply(columns, is.numeric, NA)
    checkThat(
        all(numbers) || !any(numbers), "colour_by",
        "all numbers or all labels; draw the two kinds in separate plots"
    )
    lapply(columns, if (all(numbers)) as.numeric else factor)
}

# One row for each cell in each panel, in the order of drawing.
stackCells <- function(maps, colours, dims) {
    panels <- expand.grid(column = seq_along(colours), map = seq_along(maps))
    as.data.frame(data.table::rbindlist(Map(function(map, column) {
        cells <- cellPositions(maps[[map]], dims)
        cells$map <- map
        cells$column <- column
        cells$value <- colours[[column]]
        cells[drawOrder(colours[[column]], nrow(cells)), ]
    }, panels$map, panels$column)))
}

cellPositions <- function(map, dims) {
    data.frame(
        x = unname(map[, dims[1]]),
        y = if (length(dims) == 2) {
            unname(map[, dims[2]])
        } else {
            evenSpread(nrow(map), sqrt(2))
        }
    )
}

# Multiples of an irrational `step` scatter over 0 to 1 with no random numbers.
evenSpread <- function(n, step) (seq_len(n) * step) %% 1

drawOrder <- function(value, n_cells) {
    if (is.null(value)) return(seq_len(n_cells))
    if (is.numeric(value)) return(order(value, na.last = FALSE))
    order(!is.na(value), evenSpread(n_cells, (1 + sqrt(5)) / 2))
}

pointSize <- function(n_cells, n_panels) {
    max(0.2, min(3, 20 / n_cells^(1 / 3)) / n_panels^(1 / 4))
}

backgroundLayer <- function(background, dims, size) {
    if (is.null(background)) return(NULL)
    ggplot2::geom_point(
        data = cellPositions(background, dims), colour = GREY, size = size,
        shape = 16, stroke = size / 4
    )
}

cellLayers <- function(cells, size, title, show_labels) {
    dots <- function(...) {
        ggplot2::geom_point(..., size = size, stroke = size / 4)
    }
    if (is.null(cells$value)) return(dots(colour = PALETTE[1], shape = 16))
    if (is.numeric(cells$value)) {
        return(list(
            dots(ggplot2::aes(colour = .data$value), shape = 16),
            numberScale("colour", title, GREY)
        ))
    }
    crowded <- nlevels(cells$value) > 40
    if (is.na(show_labels)) show_labels <- crowded
    list(
        dots(ggplot2::aes(colour = .data$value, shape = .data$value)),
        labelScales(cells$value, title),
        if (show_labels) labelLayers(cells[!is.na(cells$value), ]),
        if (show_labels && crowded) ggplot2::theme(legend.position = "none")
    )
}

# Names go on the cell nearest their group's median, where no cell may lie.
labelLayers <- function(cells) {
    groups <- split(cells, cells[c("map", "column", "value")], drop = TRUE)
    if (length(groups) == 0) return(NULL)
    central <- lapply(groups, function(group) {
        offset <- function(v) (v - stats::median(v))^2
        group[which.min(offset(group$x) + offset(group$y)), ]
    })
    list(
        ggplot2::geom_label(
            ggplot2::aes(label = .data$value), do.call(rbind, central),
            size = 2.6, alpha = 0.7,
            label.padding = ggplot2::unit(0.12, "lines")
        ),
        ggplot2::coord_cartesian(clip = "off")
    )
}

# Panels are numbered, so that repeated or odd names need no care.
mapFacets <- function(maps, colours) {
    titles <- list(map = names(maps), column = names(colours))
    shown <- names(titles)[lengths(titles) > 0]
    if (length(shown) == 0) return(NULL)
    ggplot2::facet_wrap(
        shown, scales = if (length(maps) > 1) "free" else "fixed",
        ncol = if (length(shown) == 2 && length(colours) > 1) length(colours),
        labeller = function(panels) Map(`[`, titles[names(panels)], panels)
    )
}

mapAxes <- function(maps, dims) {
    titles <- unique(lapply(maps, function(map) colnames(map)[dims]))
    if (length(titles) > 1 || is.null(titles[[1]])) {
        titles <- list(paste("Dimension", dims))
    }
    strip <- length(dims) == 1
    list(
        ggplot2::labs(x = titles[[1]][1], y = if (!strip) titles[[1]][2]),
        if (strip) ggplot2::scale_y_continuous(breaks = NULL),
        ggplot2::theme(aspect.ratio = if (strip) 1 / 3 else 1)
    )
}
