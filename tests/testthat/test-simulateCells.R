test_that("the counts are named, whole and of about the depth asked for", {
    sim <- simulateCells(1200, 100, depth = 1000, seed = 1)
    expect_s4_class(sim$counts, "dgCMatrix")
    expect_identical(rownames(sim$counts), paste0("gene", 1:100))
    expect_identical(colnames(sim$counts), paste0("cell", 1:1200))
    expect_named(sim$cells, c("label", "batch"))
    expect_true(all(sim$counts@x >= 1 & sim$counts@x %% 1 == 0))
    depths <- Matrix::colSums(sim$counts)
    expect_equal(mean(depths), 1000, tolerance = 0.05)
    expect_equal(sd(log(depths)), 0.4, tolerance = 0.15)
    shallow <- simulateCells(n_genes = 1, depth = 1, dispersion = 10, seed = 1)
    expect_gte(min(Matrix::colSums(shallow$counts)), 1)
})

test_that("types follow the proportions, are shuffled and well separated", {
    sim <- simulateCells(101, proportions = c(5, 3, 1, 1), seed = 1)
    expect_equal(tabulate(sim$cells$label), c(51, 30, 10, 10))
    expect_true(is.unsorted(sim$cells$label))
    logged <- scale(log1p(as.matrix(sim$counts)))
    pcs <- prcomp(t(logged), rank. = 3)$x
    expect_equal(scoreEmbedding(pcs, sim$cells$label)[["ari"]], 1)
})

test_that("counts are negative binomial", {
    shares <- c(0.005, 0.1, 0.895)
    for (dispersion in c(0, 0.2, 2)) {
        bursts <- withr::with_seed(
            1, drawBursts(shares, 1:5000, rep(100, 5000), dispersion)
        )
        for (gene in 1:2) {
            counts <- rowsum(bursts$size * (bursts$gene == gene), bursts$cell)
            expected <- pnbinom(0:50, 1 / dispersion, mu = 100 * shares[gene])
            expect_lt(max(abs(ecdf(counts)(0:50) - expected)), 0.025)
        }
    }
})

test_that("profiles give the names and the means, and batches scale genes", {
    profiles <- cbind(T = c(CD3 = 6, CD19 = 0, ACTB = 2), B = c(0, 1, 1))
    shares <- function(by, ...) {
        sim <- simulateCells(depth = 100, dispersion = 0, seed = 1, ...)
        totals <- rowsum(t(as.matrix(sim$counts)), sim$cells[[by]])
        proportions(t(totals), 2)
    }
    expect_equal(
        shares("label", profiles = profiles), proportions(profiles, 2),
        tolerance = 0.02
    )
    gap <- function(effect) {
        both <- shares(
            "batch", profiles = matrix(1, 20), n_batches = 2,
            batch_effect = effect
        )
        sd(log(both[, "batch1"] / both[, "batch2"]))
    }
    expect_lt(gap(0), 0.1)
    expect_gt(gap(0.5), 0.4)
})

test_that("a seed is repeatable and private, and NULL uses R's generator", {
    small <- function(...) simulateCells(10, 20, depth = 50, ...)
    expected <- small(seed = 3)
    withr::local_seed(1, .rng_kind = "L'Ecuyer-CMRG")
    before <- .Random.seed
    expect_identical(small(seed = 3), expected)
    expect_identical(.Random.seed, before)
    expect_identical(withr::with_seed(2, small()), withr::with_seed(2, small()))
    expect_false(identical(small(), small()))
})

test_that("a shape too large to be dense is drawn", {
    sim <- simulateCells(1e5, 1e5, depth = 2, seed = 1)
    expect_equal(dim(sim$counts), c(1e5, 1e5))
})

test_that("bad and oversized requests are refused", {
    expect_error(simulateCells(0), "`n_cells`")
    expect_error(simulateCells(5, n_batches = 6), "`n_batches`")
    expect_error(simulateCells(n_types = 2, proportions = 1:3), "the 2 types")
    expect_error(simulateCells(proportions = c(1, -1)), "`proportions`")
    expect_error(simulateCells(profiles = cbind(1:2, 0)), "some expression")
    expect_error(simulateCells(profiles = cbind(a = 1, a = 2)), "different")
    expect_error(simulateCells(n_genes = 5, profiles = diag(2)), "`n_genes`")
    expect_error(simulateCells(1e8, 1e6, depth = 1e6), "GB of memory")
})
