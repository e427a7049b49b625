expect_solved_as_pca <- function(n_cells) {
    x <- expressedOnly(simulateCells(n_cells, 300, 5, seed = 1)$counts)
    onEachTarget(function() {
        fit <- quickFit(x, settings = list(max_epochs = 1))
        model <- unpackAll(modelEngine(fit$model))
        p <- fit$settings
        # Above 500 cells, it is the median of a sample.
        within <- if (n_cells > 500) 0.05 else testthat_tolerance()
        depth <- median(Matrix::colSums(x))
        expect_equal(model$depth, depth, tolerance = within)
        weight <- noiseWeights(x, model$depth, p)
        expect_equal(model$first$gene_scale, weight, tolerance = 1e-4)

        unit <- unitColumns(weight * referenceInput(x, model$depth))
        exact <- prcomp(t(unit))
        scores <- firstScores(model, x)
        agreement <- abs(diag(cor(t(scores[1:4, ]), exact$x[, 1:4])))
        expect_gt(min(agreement), 0.9999)
        expect_lt(max(abs(rowMeans(scores))), 1e-4)
        expect_close(cor(t(scores)), diag(p$n_pcs), 0.05)
        variance <- rowMeans(scores^2)
        expect_equal(sum(variance), p$score_variance, tolerance = 0.03)
        captured <- sum(variance) / variance[1] * exact$sdev[1]^2
        expect_gt(captured / sum(exact$sdev[1:p$n_pcs]^2), 0.97)
    })
}

test_that("the first layer is the PCA of noise-weighted, unit-length cells", {
    # Few cells go through their Gram matrix, and many through the genes.
    for (n_cells in c(400, 1600)) expect_solved_as_pca(n_cells)
})

test_that("the encoder's noise is that of dropping genes", {
    withr::local_seed(1)
    x <- expressedOnly(SIM$counts)
    model <- unpackAll(modelEngine(quickFit(x)$model))
    trace <- traceStep(x, "fast", 0, dropout = 0.2)
    expect_close(trace$scores, model$reference[, trace$order + 1], 1e-5)
    cells <- unitInput(model, x)[, rep(seq_len(ncol(x)), 20)]
    change <- cells * (rbinom(length(cells), 1, 0.8) / 0.8 - 1)
    moves <- firstWeights(model) %*% change
    expect_close(trace$dropout_spread, sqrt(rowMeans(moves^2)), 0.06)
})

test_that("the decoder starts from the mean code of each gene's molecules", {
    x <- expressedOnly(SIM$counts)
    trace <- traceStep(x, "fast", 0, n_latent = 5)
    x <- as.matrix(x)[, trace$order + 1]
    codes <- trace$scores[1:5, ]
    codes <- codes / (sqrt(rowMeans(codes^2)) + 0.01)
    shares <- proportions(x, 2)
    prior <- trace$p$gene_prior * mean(1 / colSums(x))
    means <- tcrossprod(shares, codes) / (rowSums(shares) + prior)
    squares <- rowSums(means^2)
    expect_close(
        trace$before$value$output$weight[trace$p$decoder + 1:5, ],
        t(means * log1p(squares) / squares), 1e-3
    )
})

test_that("a type's corrected scores are the same at any depth", {
    withr::local_seed(1)
    profiles <- exp(rnorm(500, sd = 1.5) + matrix(rnorm(1500, sd = 0.7), 500))
    draw <- function(types, depths) {
        shares <- proportions(profiles, 2)[, types]
        array(rpois(length(shares), t(t(shares) * depths)), dim(shares))
    }
    x <- draw(rep(1:3, 200), 1000 * 2^runif(600, -2, 2))
    model <- unpackAll(modelEngine(quickFit(x)$model))
    centres <- function(depth) {
        cells <- draw(rep(1:3, 300), depth)[rowSums(x) > 0, ]
        raw <- firstScores(model, cells)
        corrected <- withoutDepth(model, raw, colSums(cells))
        lapply(list(raw, corrected), function(s) rowsum(t(s), rep(1:3, 300)))
    }
    usual <- centres(1000)
    for (depth in c(120, 300, 4000)) {
        gaps <- mapply(function(a, b) norm(a - b, "F"), centres(depth), usual)
        expect_lt(gaps[2] / gaps[1], 0.25)
    }
})

test_that("an epoch of the published recipe sees each cell once, reshuffled", {
    x <- randomCounts(20, 50)
    cells <- lapply(0:3, function(step) {
        trace <- traceStep(x, "paper", step, optimiser = "adam")
        expect_step_matches(trace)
        trace$p$cells
    })
    expect_equal(lengths(cells), c(32, 18, 32, 18))
    expect_equal(sort(unlist(cells[1:2])), 1:50)
    expect_equal(sort(unlist(cells[3:4])), 1:50)
    expect_false(identical(cells[[1]], cells[[3]]))
})

test_that("groups keep their places from seed to seed", {
    x <- lapply(1:9, function(seed) simulateCells(400, 300, 10, seed = seed))
    apart <- vapply(x, function(sim) {
        mean(vasc(sim$counts, n_runs = 4, seed = 1)$runs$disagreement)
    }, 0)
    expect_lt(mean(apart), 0.025)
    expect_lt(median(apart), 0.005)
})

# 8 classes, each of which may hold a subtype that is too rare to show overall.
manyCells <- function(effect) {
    withr::local_seed(1)
    class <- rep(1:8, each = 1500)
    rare <- runif(12000) < 0.06
    logs <- matrix(rnorm(200 * 8), 200)
    shifts <- effect * matrix(rnorm(200 * 8), 200)
    rate <- cbind(exp(logs), exp(logs + shifts))
    rate <- 150 * proportions(rate, 2)[, class + 8 * rare]
    array(rpois(length(rate), rate), dim(rate))
}

test_that("components are added where groups of cells have their own", {
    widths <- function(x, ...) {
        p <- resolveSettings("fast", vascControl(...), 2, ncol(x))
        p[c("n_pcs", "n_latent", "seed", "device")] <- list(8, 8, 1, "cpu")
        x <- asColumnSparse(x, FALSE)
        cpp_trace_step(
            list(list(x = x, cells = seq_len(ncol(x)))),
            newReading(seq_len(nrow(x)) - 1L), newDesign(ncol(x)), p, 0
        )$scores$dim[1]
    }
    subtyped <- manyCells(0.6)
    expect_gte(widths(subtyped), 8 + 6)
    expect_equal(widths(subtyped, n_pcs = 8), 8)
    expect_equal(widths(subtyped[, c(TRUE, FALSE)]), 8)
    expect_equal(widths(manyCells(0)), 8)
})
