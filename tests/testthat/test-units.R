UMIS <- simulateCells(300, 600, depth = 700, seed = 1)$counts

moleculesIn <- function(x) {
    x <- asColumnSparse(x, FALSE)
    unname(Matrix::colSums(x)) / oneMolecule(x)
}

# Multiplies a `share` of the values by draws from `factor`.
blurred <- function(x, share, factor) {
    withr::with_seed(1, {
        some <- which(runif(length(x@x)) < share)
        x@x[some] <- x@x[some] * factor(length(some))
        x
    })
}

FRACTIONAL <- list(
    shared = blurred(UMIS, 0.08, function(n) rbeta(n, 0.5, 0.5)),
    halves = blurred(UMIS, 0.08, function(n) 0.5),
    cleaned = blurred(UMIS, 1, function(n) rbeta(n, 20, 0.7))
)

test_that("counts keep their molecules, however they are scaled", {
    reads <- blurred(UMIS, 0.9, function(n) 1 + rgeom(n, 0.02))
    for (x in list(UMIS, reads)) {
        total <- unname(Matrix::colSums(x))
        for (scaled in list(x, x * 1.7, x / 3, proportions(as.matrix(x), 2))) {
            expect_equal(moleculesIn(scaled), total)
        }
    }
})

test_that("a fraction of a molecule does not make a cell deeper", {
    for (x in FRACTIONAL) {
        for (factor in c(1, 7.3)) {
            ratio <- moleculesIn(x * factor) / Matrix::colSums(x)
            expect_lt(max(abs(ratio - 1)), 0.1)
        }
    }
    tpm <- blurred(UMIS, 1, function(n) rlnorm(n, 0, 2))
    tpm@x <- pmax(round(tpm@x, 2), 0.01)
    low <- apply(tpm, 2, function(v) sort(v[v > 0])[sum(v > 0) %/% 4 + 1])
    expect_equal(moleculesIn(tpm), unname(Matrix::colSums(tpm) / low))
})

test_that("counts with fractions give as good a model as whole ones", {
    zeros <- Matrix::mean(UMIS == 0)
    whole <- predict(quickFit(UMIS), type = "expression")
    for (x in FRACTIONAL) {
        fit <- quickFit(x)
        expect_lt(abs(mean(predict(fit, type = "dropout")) - zeros), 0.02)
        expect_gt(cor(c(predict(fit, type = "expression")), c(whole)), 0.97)
    }
})

test_that("small counts with fractions are not taken for logs", {
    for (x in FRACTIONAL) {
        x <- x[apply(x, 1, max) < 20, ]
        expect_false(quickFit(x)$logged)
        expect_true(holdsAmounts(asSource(x)))
        expect_false(holdsAmounts(asSource(log1p(x))))
    }
})

test_that("the base is found for rounded logs of some genes", {
    for (x in c(UMIS, FRACTIONAL)) {
        for (base in LOG_BASES) {
            logs <- round(logNormalise(x, 1e4, base)[1:150, ], 2)
            expect_equal(findLogBase(asSource(logs)), base)
        }
    }
})

test_that("each batch is read in its own unit", {
    batch <- rep(1:3, each = 100)
    x <- as.matrix(UMIS)
    mixed <- cbind(
        x[, 1:100], logNormalise(x[, 101:200]),
        logNormalise(x[, 201:300], 1e6, 2)
    )
    plain <- quickFit(x, batch = batch)
    for (cells in list(1:300, 101:300)) {
        expect_equal(
            predict(plain, mixed[, cells], "latent", batch = batch[cells]),
            plain$latent[cells, ], tolerance = 1e-3
        )
    }
    expect_message(fit <- quickFit(mixed, batch = batch), "Some batches held")
    expect_equal(fit$latent, plain$latent, tolerance = 0.02)
    # The cells outside a sketch are read again.
    sketched <- suppressMessages(
        quickFit(mixed, batch = batch, settings = list(max_cells = 150))
    )
    expect_equal(
        predict(sketched, x, "latent", batch = batch), sketched$latent,
        tolerance = 1e-3
    )
})

test_that("cells are scaled to the depth of the shallow batches", {
    x <- thinCounts(UMIS, ifelse(seq_len(300) <= 60, 0.2, 1))
    depthOf <- function(n_shallow) {
        batch <- seq_len(300) <= n_shallow
        modelEngine(quickFit(x, batch = batch)$model)$depth
    }
    expect_equal(depthOf(60), median(Matrix::colSums(x)[1:60]))
    expect_gt(depthOf(5), 0.9 * median(Matrix::colSums(x)))
})

test_that("the order of the cells does not change the model", {
    order <- withr::with_seed(1, sample(300))
    expect_equal(
        quickFit(UMIS[, order])$latent, quickFit(UMIS)$latent[order, ],
        tolerance = 1e-5
    )
})

test_that("no decoded gene exceeds its cell", {
    fit <- quickFit(UMIS)
    output <- fit$model$engine$network$output
    output$bias <- packFloats(unpackFloats(output$bias) + 8)
    fit$model$engine$network$output <- output
    values <- decodeCells(
        fit$model, fittedCells(fit$model), NULL, 1:600, "expression", 1
    )
    largest <- max(2^values - 1) / median(Matrix::colSums(UMIS))
    expect_gt(largest, 0.9)
    expect_lt(largest, 1)
})
