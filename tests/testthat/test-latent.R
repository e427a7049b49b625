test_that("the latent space is centred, widest first, and holds the types", {
    fit <- vasc(SIM$counts, seed = 1)
    latent <- fit$latent
    expect_equal(dimnames(latent), list(
        colnames(SIM$counts), paste0("latent", seq_len(fit$settings$n_latent))
    ))
    width <- apply(latent, 2, var)
    expect_false(is.unsorted(-width))
    expect_lt(sum(width[1:5]) / sum(width), 0.99)
    expect_lt(max(abs(colMeans(latent))), 1e-3)
    expect_lt(max(abs(cor(latent) - diag(ncol(latent)))), 0.02)
    expect_equal(otherShare(latent, SIM$cells$label), numeric(120))
    narrow <- quickFit(settings = list(n_latent = 5))
    expect_equal(dim(narrow$latent), c(120, 5))
    expect_identical(quickFit(ncomponents = 3)$latent, quickFit()$latent)
})

test_that("reads, TPM, FPKM and logs in any base all find the types", {
    x <- as.matrix(SIM$counts)
    reads <- x * withr::with_seed(1, 1 + rpois(length(x), 200))
    per_length <- reads / seq(0.5, 5, length.out = 150)
    fpkm <- sweep(per_length, 2, 1e6 / colSums(reads), `*`)
    forms <- list(
        reads, fpkm, 1e6 * proportions(fpkm, 2), proportions(x, 2),
        log2(1 + fpkm), log10(1 + reads), log1p(x), logNormalise(x, 1e4, 1.5)
    )
    for (values in forms) {
        fit <- suppressMessages(quickFit(values))
        expect_equal(nearestAgreement(fit$latent, SIM$cells$label), 1)
        expect_identical(predict(fit, values), fit$embedding)
    }
})

test_that("a cell has one place, on whatever scale it and the model are", {
    x <- as.matrix(SIM$counts)
    forms <- list(
        x, 1e6 * proportions(x, 2), log1p(x), log2(1 + x), logNormalise(x),
        logNormalise(x, 1e6, 2), logNormalise(x, 1e4, 10)
    )
    for (fit in list(quickFit(), quickFit(logNormalise(x), logged = TRUE))) {
        for (values in forms) {
            all <- predict(fit, values, "latent")
            expect_lt(max(abs(all - fit$latent)), 1e-3)
            one <- predict(fit, values[, 9, drop = FALSE], "latent")
            expect_lt(max(abs(one - fit$latent[9, ])), 1e-3)
        }
    }
})

test_that("depth orders cells far less than it does their components", {
    sim <- simulateCells(600, 400, depth = 4000, seed = 2)
    x <- thinCounts(sim$counts, 10^seq(-1, 0, length.out = 600))
    latent <- vasc(x, seed = 1)$latent
    ordering <- function(z) neighbourCorrelation(z, log(Matrix::colSums(x)))
    components <- prcomp(t(logNormalise(x)), rank. = ncol(latent))$x
    expect_lt(ordering(latent), 3 / 4 * ordering(components))
    expect_lt(mean(otherShare(latent, sim$cells$label)), 0.01)
})

test_that("real cells are not ordered by how much they were thinned", {
    x <- sharedSet("zheng_pbmc_facs")$expr
    thinning <- withr::with_seed(2, runif(ncol(x), -1, 0))
    latent <- vasc(thinCounts(x, 10^thinning), seed = 1)$latent
    expect_lt(neighbourCorrelation(latent, thinning), 0.4)
})

test_that("the smallest inputs are fitted, and every result is there", {
    tiny <- rbind(a = c(9, 8, 1, 0), b = c(1, 0, 7, 9))
    for (fitWith in list(quickFit, paperFit)) {
        for (x in list(tiny, tiny[rep(1:2, 20), ] + 0:4, tiny[, rep(1:4, 9)])) {
            rownames(x) <- NULL
            fit <- fitWith(x)
            expect_identical(predict(fit, x), fit$embedding)
            expect_lt(max(predict(fit, x, "novelty")), 3)
            chance <- predict(fit, type = "dropout")
            expect_true(all(chance >= 0 & chance <= 1))
        }
    }
    for (seed in 1:5) {
        map <- quickFit(tiny, seed = seed)$embedding
        expect_equal(nearestAgreement(map, c(1, 1, 2, 2)), 1)
    }
})

test_that("copies of a few cells are mapped, whichever cells they are", {
    x <- unname(as.matrix(simulateCells(120, 300, 3, seed = 1)$counts))
    for (first in seq(0, 60, by = 6)) {
        fit <- quickFit(x[, rep(first + 1:4, each = 30)])
        expect_true(all(is.finite(fit$embedding)))
    }
})
