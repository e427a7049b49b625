# The dots and labels of a map.

pointSize <- function(n_cells, n_panels) {
    max(0.2, min(3, 20 / n_cells^(1 / 3)) / n_panels^(1 / 4))
}

backgroundLayer <- function(views, size) {
    if (nrow(views[[1]]$background) == 0) return(NULL)
    ggplot2::geom_point(
        stat = viewStat(views, function(view) view$background), colour = GREY,
        size = size, shape = 16, stroke = size / 4
    )
}

cellLayers <- function(cells, size, title, show_labels) {
    dots <- function(...) {
        ggplot2::geom_point(
            ..., stat = panelStat(inDrawingOrder), size = size,
            stroke = size / 4
        )
    }
    if (is.null(cells$value)) return(dots(colour = PALETTE[1], shape = 16))
    if (is.numeric(cells$value)) {
        own <- !is.null(cells$.shade)
        return(list(
            dots(numberMapping("colour", own), shape = 16),
            numberScale("colour", title, GREY, own)
        ))
    }
    crowded <- nlevels(cells$value) > 40
    if (is.na(show_labels)) show_labels <- crowded
    list(
        dots(ggplot2::aes(colour = .data$value, shape = .data$value)),
        labelScales(cells$value, title),
        if (show_labels) labelLayer(crowded),
        if (show_labels && crowded) ggplot2::theme(legend.position = "none")
    )
}

inDrawingOrder <- function(cells, scales) {
    value <- cells$colour
    if (is.null(value)) return(cells)
    at <- if (is.numeric(value)) {
        order(value, na.last = FALSE)
    } else {
        order(!is.na(value), evenSpread(nrow(cells), (1 + sqrt(5)) / 2))
    }
    cells[at, ]
}

# The search ends by its count of steps, so that a plot is the same each time.
labelLayer <- function(crowded) {
    ggrepel::geom_label_repel(
        ggplot2::aes(label = .data$value), stat = panelStat(centralCells),
        size = if (crowded) 2.2 else 2.6, fill = "#FFFFFFCC",
        label.padding = 0.12, box.padding = 0.15, point.padding = 0.3,
        min.segment.length = 0.1, segment.size = 0.25, max.overlaps = Inf,
        force_pull = 0.1, max.time = 60, seed = 1
    )
}

# Names go on the cell nearest their group's median, where no cell may lie.
centralCells <- function(cells, scales, most = 100) {
    # The user's own limits turn the cells outside them to NA.
    cells <- cells[!is.na(cells$x + cells$y), ]
    groups <- split(seq_len(nrow(cells)), cells$label, drop = TRUE)
    groups <- groups[rank(-lengths(groups), ties.method = "first") <= most]
    offset <- function(v) (v - stats::median(v))^2
    cells[vapply(groups, function(at) {
        at[which.min(offset(cells$x[at]) + offset(cells$y[at]))]
    }, 0L), ]
}
