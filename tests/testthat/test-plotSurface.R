test_that("the surface is the decoder's value, with the cells on top", {
    genes <- c("gene7", "gene2")
    for (type in c("expression", "dropout")) {
        plot <- plotSurface(plot_fit, genes, type)
        pixels <- na.omit(plot$data[plot$data$.column == 2, ])
        decoded <- decodeAt(plot_fit, cbind(pixels$x, pixels$y), "gene2", type)
        expect_equal(pixels$value, as.vector(decoded), tolerance = 1e-5)
    }
    drawn <- ggplot2::layer_data(plot)
    expect_equal(sum(drawn$fill != "transparent"), 2 * nrow(pixels))
    cells <- ggplot2::layer_data(plot, 2)
    expect_equal(cells$x, rep(unname(plot_fit$embedding[, 1]), 2))
    expect_length(plotSurface(plot_fit, genes, point_size = 0)$layers, 1)
})

test_that("the surface reaches as far from the cells as asked", {
    map <- cbind(c(0, 1, 0.3), c(0, 1, 0.8))
    grid <- surfaceGrid(map, reach = 0.1)
    gap <- sqrt(apply(grid$points, 1, function(p) min(colSums((t(map) - p)^2))))
    expect_true(all(grid$near[gap < 0.09]))
    expect_false(any(grid$near[gap > 0.11]))
})

test_that("pixels are square, and each gene spans the colours", {
    plot <- plotSurface(plot_fit, c("gene7", "gene2"))
    expect_equal(stretchOf(plot), c(1, 1))
    drawn <- ggplot2::layer_data(plot)
    expect_equal(drawn$xmax - drawn$xmin, drawn$ymax - drawn$ymin)
    for (fill in split(drawn$fill, drawn$PANEL)) {
        expect_true(all(VIRIDIS_ENDS %in% fill))
    }
})

test_that("a far-off cell does not shrink the surface", {
    fit <- plot_fit
    fit$embedding[1, ] <- 1e4
    plot <- plotSurface(fit, "gene2")
    expect_lt(max(plot$data$x), 100)
    expect_true("Far-off cells (1) are left out." %in% textOf(plot))
    expect_gt(max(plotSurface(fit, "gene2", zoom = FALSE)$data$x), 1e4)
})

test_that("bad arguments are named", {
    expect_error(plotSurface(plot_fit, "XYZ"), "no gene named \"XYZ\"")
    expect_error(plotSurface(plot_fit, character()), "`genes`")
    expect_error(plotSurface(plot_fit, "gene1", "observed"), "`type`")
    expect_error(plotSurface(plot_fit, "gene1", reach = 2), "`reach`")
    plot <- plotSurface(plot_fit, "gene1", point_size = 0)
    expect_error(textOf(plot + ggplot2::facet_wrap(~ x > 0)), "added by hand")
    line <- vasc(plot_sim$counts, ncomponents = 1, seed = 1)
    expect_error(plotSurface(line, "gene1"), "ncomponents = 2")
})
