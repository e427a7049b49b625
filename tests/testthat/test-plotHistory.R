test_that("the loss and only its non-zero parts are drawn", {
    drawn <- ggplot2::layer_data(plotHistory(plot_fit))
    curves <- split(drawn$y, drawn$PANEL)
    expect_equal(drawn$x[drawn$PANEL == 1], plot_fit$history$epoch)
    expect_equal(curves[[1]], plot_fit$history$loss)
    expect_equal(Reduce(`+`, curves[-1]), curves[[1]], tolerance = 1e-5)
    expect_true(all(vapply(curves, function(y) any(y != 0), NA)))
})

test_that("a single epoch is drawn as points, and a non-fit is refused", {
    fit <- plot_fit
    fit$history <- fit$history[1, ]
    expect_setequal(ggplot2::layer_data(plotHistory(fit))$shape, 19)
    expect_error(plotHistory(fit$history), "`fit`")
})

test_that("any parts of the loss are drawn under their names", {
    fit <- plot_fit
    fit$history <- data.frame(epoch = 1:3, loss = 3, kl = 1, anchor = 2, l1 = 0)
    shown <- textOf(plotHistory(fit))
    expect_true(all(c("Total", "KL divergence", "Anchor") %in% shown))
    expect_false("L1 penalty" %in% shown)
})
