# A panel for each map, each column of values and each group of cells.

# Maps and columns are numbered, so that repeated or odd names need no care.
mapFacets <- function(map_names, column_names, ranges, split, dims) {
    shown <- c(".map", ".column", ".split")[
        c(!is.null(map_names), !is.null(column_names), split)
    ]
    if (length(shown) == 0) return(NULL)
    titles <- panelTitles(map_names, column_names, ranges)
    if (length(map_names) <= 1) {
        if (!split || length(column_names) <= 1) {
            return(ggplot2::facet_wrap(shown, labeller = titles))
        }
        return(ggplot2::facet_grid(.column ~ .split, labeller = titles))
    }
    facets <- ggplot2::facet_wrap(
        shown, scales = "free", labeller = titles,
        nrow = if (split || length(column_names) > 1) length(map_names)
    )
    if (length(dims) == 2) squareFacets(facets) else facets
}

# A labeller that gives a line for each name, and one for a column's own range.
panelTitles <- function(map_names, column_names, ranges) {
    spans <- vapply(ranges, describeRange, "")
    function(panels) {
        lines <- list(
            map_names[panels$.map], column_names[panels$.column],
            spans[panels$.column], as.character(panels$.split)
        )
        lapply(lines[lengths(lines) > 0], unname)
    }
}

# ggplot2 fixes no ratio where panels have their own axes. Square frames in
# square panels have the same effect, whichever theme the user adds.
squareFacets <- function(facets) {
    draw <- function(panels, layout, x_scales, y_scales, ranges, coord, data,
                     theme, params) {
        if (is.null(theme$aspect.ratio)) theme$aspect.ratio <- 1
        facets$draw_panels(
            panels, layout, x_scales, y_scales, ranges, coord, data, theme,
            params
        )
    }
    ggplot2::ggproto(NULL, facets, draw_panels = draw)
}

# A stat that hands each panel's cells to `compute(cells, scales)`. As every
# layer starts from the plot's own cells, facets added by hand suit them all.
panelStat <- function(compute) {
    byPanel <- function(data, params, layout) {
        panels <- split(data, data$PANEL, drop = TRUE)
        data.table::setDF(data.table::rbindlist(lapply(panels, function(cells) {
            checkOneGroup(cells)
            compute(cells, layout$get_scales(cells$PANEL[1]))
        })))
    }
    ggplot2::ggproto(NULL, ggplot2::Stat, compute_layer = byPanel)
}

checkOneGroup <- function(cells) {
    if (any(cells$group != cells$group[1])) {
        fail(
            "These facets would draw several maps or genes over each other. ",
            "Use `split_by` in place of adding facets."
        )
    }
}

# Draws `positions(view)` in each panel, for the view that the panel shows.
viewStat <- function(views, positions) {
    panelStat(function(cells, scales) {
        points <- positions(views[[cells$group[1]]])
        data.frame(
            x = scales$x$transform(points$x), y = scales$y$transform(points$y),
            PANEL = rep(cells$PANEL[1], nrow(points)),
            group = rep(1L, nrow(points))
        )
    })
}
