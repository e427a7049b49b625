# One small fit, made on first use, for the tests of plots and scores.
delayedAssign("plot_sim", simulateCells(90, 120, seed = 1))
delayedAssign("plot_fit", vasc(plot_sim$counts, seed = 1))

VIRIDIS_ENDS <- c("#440154", "#FDE725")

# All the text of a plot as it is drawn.
textOf <- function(plot) {
    withr::local_pdf(NULL)
    collect <- function(grob) {
        c(grob$label, unlist(lapply(c(grob$grobs, grob$children), collect)))
    }
    unname(collect(ggplot2::ggplotGrob(plot)))
}

# For each panel, how much longer a unit is drawn upward than across.
stretchOf <- function(plot) {
    withr::local_pdf(NULL)
    built <- ggplot2::ggplot_build(plot)
    table <- ggplot2::ggplot_gtable(built)
    expect_true(table$respect)
    panel <- table$layout[startsWith(table$layout$name, "panel"), ][1, ]
    shape <- as.numeric(table$heights[panel$t]) /
        as.numeric(table$widths[panel$l])
    vapply(built$layout$panel_params, function(axes) {
        shape * diff(axes$x.range) / diff(axes$y.range)
    }, 0)
}
