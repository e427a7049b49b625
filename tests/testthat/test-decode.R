test_that("denoised values are on the stated scale, and beat the raw ones", {
    x <- simulateCells(400, 300, depth = 600, seed = 2)$counts
    half <- thinCounts(x, 0.5)
    depth <- median(Matrix::colSums(half))
    own <- logNormalise(half, depth, 2)
    other <- logNormalise(x - half, depth, 2)
    denoised <- predict(vasc(half, seed = 1), type = "expression")
    expect_equal(mean(2^denoised - 1), mean(2^own - 1), tolerance = 0.03)
    error <- function(guess) mean((guess - other)^2)
    expect_lt(error(denoised), 0.9 * error(rowMeans(own)))
    expect_lt(error(denoised), 0.7 * error(own))
})

# The largest gap, over tenths of their range, between chances and zeros.
miscalibration <- function(x, ...) {
    chance <- c(predict(vasc(x, seed = 1, ...), type = "dropout"))
    tenth <- pmin(floor(10 * chance), 9)
    sums <- rowsum(cbind(chance - as.vector(x == 0), 1), tenth)
    expect_equal(nrow(sums), 10)
    max(abs(sums[, 1] / sums[, 2]))
}

test_that("dropout probabilities are calibrated, with or without the gate", {
    x <- simulateCells(400, 300, depth = 600, seed = 2)$counts
    expect_lt(miscalibration(x), 0.03)
    ungated <- vascControl(zero_inflation = FALSE)
    expect_lt(miscalibration(x, control = ungated), 0.03)
})

test_that("they are calibrated on real molecules and reads", {
    for (name in c("baron_mouse1", "pollen")) {
        expect_lt(miscalibration(sharedSet(name)$expr), 0.03)
    }
})

test_that("depth lowers a cell's dropout, and leaves its expression", {
    fit <- quickFit()
    deep <- simulateCells(120, 150, depth = 2e4, seed = 1)$counts
    thin <- thinCounts(deep, 0.05)
    for (x in list(deep, thin)) {
        zeros <- mean(predict(fit, x, "dropout"))
        expect_lt(abs(zeros - mean(as.matrix(x) == 0)), 0.05)
    }
    expect_equal(
        predict(fit, thin, "expression"), predict(fit, deep, "expression"),
        tolerance = 0.05
    )
})

test_that("a gene that no training cell had is never expressed", {
    fit <- quickFit(rbind(SIM$counts, silent = 0))
    expect_true(all(predict(fit, type = "expression", genes = "silent") == 0))
    expect_true(all(predict(fit, type = "dropout", genes = "silent") == 1))
})

test_that("a model of logs denoises on their scale", {
    for (base in c(2, exp(1), 10)) {
        logs <- logNormalise(SIM$counts, 1e4, base)
        denoised <- predict(quickFit(logs, logged = TRUE), type = "expression")
        high <- rowMeans(logs > 0) > 0.95
        expect_equal(
            rowMeans(denoised)[high], rowMeans(logs)[high], tolerance = 0.05
        )
    }
})
