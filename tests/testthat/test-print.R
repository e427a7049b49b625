printed <- function(fit) {
    gsub(" +", " ", paste(capture.output(print(fit)), collapse = " "))
}

test_that("a fit says what was fitted, and what to call next", {
    batch <- rep(c("50%", "{b}"), 60)
    fit <- quickFit(batch = batch, subset_row = 1:100, ncomponents = 1)
    expect_match(printed(fit), "map of 120 cells in 1 dimension[,.]")
    expect_match(printed(fit), "Learned from 100 genes. ", fixed = TRUE)
    expect_match(printed(fit), "\"50%\", \"{b}\"", fixed = TRUE)
    expect_match(printed(fit), "Next: plot(fit", fixed = TRUE)
    expect_output(expect_identical(expect_invisible(print(fit)), fit))
})

test_that("what a fit does not have is not mentioned", {
    expect_false(grepl("Batches|latent|sample|runs", printed(paperFit())))
})

test_that("a sample of the cells is named as one", {
    x <- simulateCells(400, 50, seed = 1)$counts
    fit <- quickFit(x, settings = list(max_cells = 150))
    expect_match(printed(fit), "400 cells.* in a sample of [12][0-9]{2} cells")
})
