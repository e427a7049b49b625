#' Draw any map of cells
#'
#' Draws the coordinates from one method, or from several side by side, in the
#' style of [plot.vasc()]. Both axes have one scale, so that equal distances
#' look equal in any direction.
#'
#' Up to 20 labels get colours that stay apart under red-green colour
#' blindness. Above 7 labels the points also differ in shape, and above 20 the
#' colours are used again with other shapes. Missing values are grey. Labels
#' are drawn interleaved, so that no group covers another, and high numbers are
#' drawn over low ones.
#'
#' Values that have names are matched to the cells by name, and others by
#' position. With a fit from [getVASC()], `colour_by` and `split_by` may name
#' the object's columns. The fit of a subset draws that subset's cells, unless
#' given values or other maps for all the cells that it was made from.
#'
#' @param coordinates A numeric matrix or data frame with one row per cell, a
#'     fit from [vasc()], or a named list of these for the same cells, such as
#'     `fit$snapshots`. Each map in a list gets its own panel and axes.
#' @param colour_by `NULL`, or a vector with one value per cell: labels, an
#'     ordered factor (which gets ordered colours) or numbers. A matrix or data
#'     frame with one row per cell gives a panel for each column.
#' @param dims One or two whole numbers: the columns to draw. A single
#'     dimension is drawn as a strip, whose height means nothing.
#' @param point_size A number, or `NULL` to suit the number of cells.
#' @param legend_title A string, or `NULL` for no title.
#' @param show_labels `TRUE` writes the labels on their cells, moved apart so
#'     that they do not overlap; of more than 100, those of the largest groups.
#'     `NA` does so above 40 labels, where a legend would no longer fit. `FALSE`
#'     never does, and always keeps the legend.
#' @param background `NULL`, or the coordinates of other cells on the same map,
#'     as a numeric matrix, data frame or fit. They are drawn beneath in grey.
#' @param split_by `NULL`, or a vector with each cell's group, such as its
#'     condition. Each of up to 100 groups gets a panel, with the same axes and
#'     colours.
#' @param shared_scale Flag: whether several columns of numbers share one colour
#'     scale. By default each spans the colours, so that a weak gene shows
#'     beside a strong one, and its range is written above its panel.
#' @param zoom Flag: whether to fill the panel with the other cells when a few
#'     lie further from them than their whole width. Those few are drawn in the
#'     margin, outside a dashed line, and a caption counts them.
#' @return A ggplot.
#' @seealso [plot.vasc()], which can also colour by genes.
#' @examples
#' sim <- simulateCells(n_batches = 2)
#' fit <- vasc(sim$counts)
#' pca <- prcomp(log1p(t(as.matrix(sim$counts))), rank. = 2)$x
#' plotMap(list(VASC = fit, PCA = pca), colour_by = sim$cells$label)
#' plotMap(fit, colour_by = sim$cells$label, split_by = sim$cells$batch)
#' @importFrom rlang .data
#' @export
plotMap <- function(coordinates, colour_by = NULL, dims = c(1, 2),
                    point_size = NULL, legend_title = NULL, show_labels = NA,
                    background = NULL, split_by = NULL, shared_scale = FALSE,
                    zoom = TRUE) {
    given <- asMapList(coordinates)
    others <- Filter(function(map) !isFitOfSubset(map), given)
    others <- lapply(others, asCoordinates, name = "coordinates")
    given <- lapply(given, drawnCells, c(others, list(colour_by, split_by)))
    inOrder <- cellMatcher(given)
    maps <- asMaps(given, inOrder)
    if (!is.null(background)) background <- asCoordinates(background)
    width <- min(vapply(maps, ncol, 0L), ncol(background))
    if (missing(dims)) dims <- utils::head(dims, width)
    checkDims(dims, width)
    if (!is.null(point_size)) checkNumber(point_size, 0, 100)
    if (!is.null(legend_title)) checkString(legend_title)
    checkFlag(show_labels, na = TRUE)
    checkFlag(shared_scale)
    checkFlag(zoom)

    colours <- colourColumns(colour_by, inOrder)
    groups <- splitGroups(split_by, inOrder)
    ranges <- if (!shared_scale) ownRanges(colours)
    views <- mapViews(maps, background, dims, zoom)
    cells <- stackCells(views, colours, ranges, groups)
    if (is.null(point_size)) {
        point_size <- pointSize(
            max(nrow(maps[[1]]), nrow(background)),
            length(maps) * length(colours) * max(1, nlevels(groups))
        )
    }
    # Layers look up their view by the cells' group.
    by_group <- rep(views, each = length(colours))
    ggplot2::ggplot(cells, ggplot2::aes(
        .data$x, .data$y, group = .data$.group
    )) +
        backgroundLayer(by_group, point_size) +
        paperTheme() +
        cellLayers(cells, point_size, legend_title, show_labels) +
        frameLayers(by_group) +
        farCaption(views) +
        mapFacets(names(maps), names(colours), ranges, !is.null(groups), dims) +
        mapAxes(maps, dims)
}

asMapList <- function(coordinates) {
    if (!rlang::is_bare_list(coordinates)) return(list(coordinates))
    checkThat(
        length(coordinates) > 0 && rlang::is_dictionaryish(coordinates),
        "coordinates", paste(
            "one map, or a list of one or more maps with distinct names, such",
            "as `list(VASC = fit, PCA = pca)`"
        )
    )
    coordinates
}

isFitOfSubset <- function(map) inherits(map, "vasc") && isSubset(map)

# Cuts the map of a fit down to the cells of its object, unless one of the
# `values` is for all its cells. The result is only good for drawing.
drawnCells <- function(map, values) {
    if (!isFitOfSubset(map)) return(map)
    if (any(vapply(values, NROW, 0) >= nrow(map$embedding))) return(map)
    cells <- objectCells(map)
    structure(class = "vasc", list(
        embedding = map$embedding[cells, , drop = FALSE],
        drawn = list(cells = cells, of = nrow(map$embedding)),
        object = list(columns = objectColumns(map))
    ))
}

# A function that puts values in the order of the first map that names cells.
cellMatcher <- function(given) {
    maps <- lapply(given, asCoordinates, name = "coordinates")
    sizes <- unique(vapply(maps, nrow, 0L))
    checkThat(length(sizes) == 1, "coordinates", paste(
        "maps of the same cells, but their numbers of rows are", listSome(sizes)
    ))
    lead <- which.max(lengths(lapply(maps, rownames)))
    function(values, argument) {
        if (inherits(given[[lead]], "vasc")) {
            drawn <- given[[lead]][["drawn"]]
            if (isTRUE(NROW(values) == drawn$of) &&
                    is.null(namesOfValues(values, NULL))) {
                values <- takeCells(values, drawn$cells)
            }
            return(matchFitCells(values, given[[lead]], argument))
        }
        knows <- function(map) {
            inherits(map, "vasc") && namesObjectColumns(values, map)
        }
        fit <- Find(knows, given)
        if (!is.null(fit)) {
            values <- matchFitCells(values, fit, argument)
            values <- nameByCell(values, rownames(fit$embedding))
        }
        matchCells(values, rownames(maps[[lead]]), sizes, argument)
    }
}

asMaps <- function(given, inOrder) {
    lapply(given, function(map) inOrder(asCoordinates(map), "coordinates"))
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
colourColumns <- function(colour_by, inOrder) {
    if (is.null(colour_by)) return(list(NULL))
    colour_by <- inOrder(colour_by, "colour_by")
    columns <- if (length(dim(colour_by)) == 2) {
        as.list(as.data.frame(colour_by))
    } else {
        list(colour_by)
    }
    plain <- function(column) is.atomic(column) && NCOL(column) == 1
    checkThat(
        length(columns) > 0 && all(vapply(columns, plain, NA)), "colour_by",
        "a vector, a factor, or a matrix or data frame of these"
    )
    numbers <- vapply(columns, is.numeric, NA)
    checkThat(
        all(numbers) || !any(numbers), "colour_by",
        "all numbers or all labels; draw the two kinds in separate plots"
    )
    lapply(columns, if (all(numbers)) as.numeric else asLabels)
}

asLabels <- function(values) factor(unname(values))

splitGroups <- function(split_by, inOrder, most = 100) {
    if (is.null(split_by)) return(NULL)
    split_by <- inOrder(split_by, "split_by")
    checkThat(NCOL(split_by) == 1, "split_by", "one vector or factor")
    if (is.data.frame(split_by)) split_by <- split_by[[1]]
    groups <- asLabels(split_by)
    checkThat(nlevels(groups) <= most, "split_by", paste(
        "at most", most, "groups, not", withCommas(nlevels(groups))
    ))
    groups
}

# Each cell once for each map and column, always in the cells' own order, so
# that a vector which the user adds to the plot later lines up with it. The
# dots keep these columns from hiding the user's variables.
stackCells <- function(views, colours, ranges, groups) {
    pairs <- expand.grid(column = seq_along(colours), map = seq_along(views))
    data.table::setDF(data.table::rbindlist(Map(function(map, column, group) {
        cells <- data.frame(
            views[[map]]$cells, .map = map, .column = column, .group = group
        )
        cells$value <- colours[[column]]
        cells$.shade <- shadeOf(colours[[column]], ranges[[column]])
        cells$.split <- groups
        cells
    }, pairs$map, pairs$column, seq_len(nrow(pairs)))))
}
