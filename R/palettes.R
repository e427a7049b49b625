# The colours, shapes and theme that all plots share.

# Okabe and Ito's seven, then thirteen found by search to keep the closest pair
# (GREY included) far apart in CIEDE2000: 11 or more under normal vision,
# deuteranopia and protanopia alike.
PALETTE <- c(
    "#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#CC79A7", "#000000",
    "#881100", "#FFCC99", "#0033BB", "#FF5577", "#225555", "#AADDFF", "#550055",
    "#885544", "#3388FF", "#AA4477", "#BB3300", "#661133", "#550000"
)
GREY <- "#CCCCCC"

# Seven shapes and twenty colours, each used in turn, make 140 distinct pairs.
SHAPES <- c(16, 17, 15, 18, 3, 4, 8)

labelScales <- function(labels, title) {
    n <- max(1, nlevels(labels))
    colours <- if (is.ordered(labels)) {
        # Viridis, less the palest yellow, which is lost on white.
        grDevices::colorRampPalette(grDevices::hcl.colors(20)[-20])(n)
    } else {
        rep_len(PALETTE, n)
    }
    # Solid shapes show better when small, so the others wait until needed.
    shapes <- utils::head(SHAPES, if (n <= 7) 1 else if (n <= 20) 4 else 7)
    list(
        ggplot2::scale_colour_manual(
            name = title, values = colours, na.value = GREY
        ),
        ggplot2::scale_shape_manual(
            name = title, values = rep_len(shapes, n), na.value = SHAPES[1]
        ),
        ggplot2::guides(colour = ggplot2::guide_legend(
            override.aes = list(size = 2.5)
        ))
    )
}

# The range of each of several columns of numbers, or else NULL.
ownRanges <- function(columns) {
    if (length(columns) < 2 || !is.numeric(columns[[1]])) return(NULL)
    lapply(columns, function(values) {
        values <- values[is.finite(values)]
        if (length(values) > 0) range(values) else c(NA_real_, NA_real_)
    })
}

# Where values lie in their own range, from 0 to 1; all at 0 if they are equal.
shadeOf <- function(values, ends) {
    if (is.null(ends)) return(NULL)
    (values - ends[1]) / if (isTRUE(ends[2] > ends[1])) diff(ends) else 1
}

describeRange <- function(ends) {
    if (anyNA(ends)) return("no values")
    if (ends[1] == ends[2]) return(paste("all", signif(ends[1], 3)))
    # To the second digit of the range's width, so that its ends always differ.
    decimals <- max(0, 1 - floor(log10(diff(ends))))
    paste(vapply(round(ends, decimals), withCommas, ""), collapse = " to ")
}

# `own` says whether each panel has its own range, and so shows shades.
numberMapping <- function(aesthetic, own) {
    column <- if (own) ".shade" else "value"
    ggplot2::aes(!!!stats::setNames(list(rlang::sym(column)), aesthetic))
}

numberScale <- function(aesthetic, title, missing_colour, own) {
    ends <- list(
        limits = c(0, 1), breaks = c(0, 1), labels = c("Lowest", "Highest")
    )
    do.call(ggplot2::scale_colour_viridis_c, c(
        list(name = title, aesthetics = aesthetic, na.value = missing_colour),
        if (own) ends
    ))
}

paperTheme <- function() {
    ggplot2::theme_bw(base_size = 10) + ggplot2::theme(
        panel.grid = ggplot2::element_blank(),
        panel.spacing = ggplot2::unit(1, "lines"),
        strip.background = ggplot2::element_blank(),
        strip.text = ggplot2::element_text(
            size = ggplot2::rel(1), margin = ggplot2::margin(2, 2, 2, 2)
        ),
        legend.title = ggplot2::element_text(margin = ggplot2::margin(b = 6)),
        legend.key = ggplot2::element_blank(),
        legend.key.size = ggplot2::unit(0.9, "lines")
    )
}
