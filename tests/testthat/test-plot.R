counts <- plot_sim$counts
genes <- c("gene7", "gene2")

# The values that a plot colours by, panel after panel.
expectValues <- function(plot, expected, title) {
    expect_equal(plot$data$value, as.vector(t(expected)))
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

test_that("labels that are also names of genes stay labels", {
    drawn <- ggplot2::layer_data(plot(plot_fit, rep(genes, 45)))
    expect_setequal(drawn$colour, PALETTE[1:2])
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

test_that("the legend claims no base for the user's own logs", {
    of_logs <- quickFit(logNormalise(counts), logged = TRUE)
    expect_match(textOf(plot(of_logs, genes)), "\\(log\\)", all = FALSE)
    expect_match(textOf(plot(plot_fit, genes)), "\\(log2\\)", all = FALSE)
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

test_that("colours, groups and data are matched to the cells by name", {
    labels <- setNames(as.character(plot_sim$cells$label), colnames(counts))
    mixed <- c(rev(labels), other = "a")
    expect_equal(
        plot(plot_fit, mixed, split_by = mixed)$data,
        plot(plot_fit, unname(labels), split_by = unname(labels))$data
    )
    expect_equal(
        plot(plot_fit, genes, counts[, 90:1])$data,
        plot(plot_fit, genes, counts)$data
    )
    new <- plot(plot_fit, labels, newdata = counts[, 20:11])
    expect_equal(as.character(new$data$value), unname(labels[20:11]))

    moved <- replace(plot_fit, "reordered", TRUE)
    expect_error(plot(moved, unname(labels)), "reordered")
    expect_error(plot(moved, split_by = unname(labels)), "reordered")
    expect_equal(plot(moved, genes)$data, plot(plot_fit, genes)$data)
})

test_that("mistakes get a clear error", {
    expect_error(plot(plot_fit, c("gene1", "XYZ")), "no gene named \"XYZ\"")
    expect_error(plot(plot_fit, letters), "each of the 90 cells")
    expect_error(plot(plot_fit, 1:90, newdata = counts[, 1:10]), "10 cells")
    expect_error(plot(plot_fit, newdata = counts[, 0]), "no cells")
    expect_error(plot(plot_fit, "novelty"), "newdata = ")
    expect_error(plot(plot_fit, genes, values = "observed"), "data = counts")
    expect_error(plot(plot_fit, genes, values = "raw"), "`values`")
    expect_error(plot(plot_fit, genes, counts[, 1:10]), "`data`.*80 of the 90")
    expect_error(plot(plot_fit, predict_args = 1), "`predict_args`")
    expect_error(plot(plot_fit, color_by = genes), "unused argument")
})
