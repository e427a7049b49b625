counts <- plot_sim$counts
genes <- c("gene7", "gene2")

# The values that a plot colours by, in order within each panel.
expectValues <- function(plot, expected, title) {
    sorted <- apply(rbind(expected), 1, sort)
    expect_equal(plot$data$value, as.vector(sorted))
    expect_match(plot$scales$get_scales("colour")$name, title)
}

test_that("a fit is drawn by label, as a factor or as text", {
    drawn <- ggplot2::layer_data(plot(plot_fit, plot_sim$cells$label))
    cell <- match(drawn$x, plot_fit$embedding[, 1])
    expect_equal(drawn$y, unname(plot_fit$embedding[cell, 2]))
    expect_equal(drawn$colour, PALETTE[plot_sim$cells$label[cell]])
    as_text <- plot(plot_fit, colour_by = as.character(plot_sim$cells$label))
    expect_equal(ggplot2::layer_data(as_text), drawn)
})

test_that("genes show the values that the legend names", {
    expectValues(
        plot(plot_fit, genes, data = counts),
        observedExpression(plot_fit, counts, genes), "Observed"
    )
    expectValues(
        plot(plot_fit, genes),
        predict(plot_fit, type = "expression", genes = genes), "Denoised"
    )
    expectValues(
        plot(plot_fit, "gene2", values = "dropout"),
        predict(plot_fit, type = "dropout", genes = "gene2"), "Dropout"
    )
})

test_that("new cells are drawn over the greyed training cells", {
    new <- counts[, 1:10]
    plot <- plot(plot_fit, plot_sim$cells$label[1:10], newdata = new)
    beneath <- ggplot2::layer_data(plot, 1)
    expect_equal(beneath$x, unname(plot_fit$embedding[, 1]))
    expect_setequal(beneath$colour, GREY)
    placed <- unname(predict(plot_fit, new)[, 1])
    expect_equal(sort(ggplot2::layer_data(plot, 2)$x), sort(placed))
    expectValues(
        plot(plot_fit, "novelty", newdata = new),
        predict(plot_fit, new, type = "novelty"), "Novelty"
    )
    expectValues(
        plot(plot_fit, genes, values = "observed", newdata = new),
        observedExpression(plot_fit, new, genes), "Observed"
    )
})

test_that("mistakes get a clear error", {
    expect_error(plot(plot_fit, c("gene1", "XYZ")), "no gene named \"XYZ\"")
    expect_error(plot(plot_fit, letters), "each of the 90 cells")
    expect_error(plot(plot_fit, 1:90, newdata = counts[, 1:10]), "10 cells")
    expect_error(plot(plot_fit, "novelty"), "newdata = ")
    expect_error(plot(plot_fit, genes, values = "observed"), "data = counts")
    expect_error(plot(plot_fit, genes, values = "raw"), "`values`")
    expect_error(plot(plot_fit, genes, counts[, 1:10]), "but it has 10")
    expect_error(plot(plot_fit, genes, counts[, 90:1]), "same order")
    expect_error(plot(plot_fit, predict_args = 1), "`predict_args`")
    expect_error(plot(plot_fit, color_by = genes), "unused argument")
})
