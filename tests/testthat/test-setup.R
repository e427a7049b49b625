test_that("the first layer is the PCA of unit-length cells", {
    onEachTarget(function() {
        trace <- traceStep(
            simulateCells(400, 300, 5, seed = 1)$counts, "fast", 0
        )
        unit <- sweep(trace$x, 2, sqrt(colSums(trace$x^2)), `/`)
        exact <- prcomp(t(unit))
        agreement <- abs(diag(cor(t(trace$scores[1:4, ]), exact$x[, 1:4])))
        expect_gt(min(agreement), 0.9999)
        variance <- rowMeans(trace$scores^2)
        expect_equal(sum(variance), 25, tolerance = 0.02)
        captured <- sum(variance) / variance[1] * exact$sdev[1]^2
        expect_gt(captured / sum(exact$sdev[1:50]^2), 0.98)
    })
})

test_that("neighbours are the nearest cells by cosine", {
    trace <- traceStep(SIM$counts, "fast", 0)
    unit <- sweep(trace$scores, 2, sqrt(colSums(trace$scores^2)), `/`)
    cosine <- crossprod(unit) - 3 * diag(ncol(unit))
    pairs <- cbind(c(trace$neighbours) + 1, rep(1:120, each = 10))
    found <- matrix(cosine[pairs], 10)
    best <- apply(cosine, 2, sort, decreasing = TRUE)[1:10, ]
    expect_equal(found, best, tolerance = 1e-5)
})

test_that("the neighbour search is exact for any shape", {
    withr::local_seed(1)
    onEachTarget(function() {
        for (n in c(1, 7, 513, 1100)) {
            dims <- sample(60, 1)
            points <- matrix(rnorm(n * dims), n)
            queries <- matrix(rnorm(101 * dims), 101)
            gaps <- unname(as.matrix(dist(rbind(queries, points))))
            gaps <- gaps[1:101, -(1:101), drop = FALSE]
            near <- cpp_nearest(points, queries, 5, 2)
            k <- min(5, n)
            best <- matrix(apply(gaps, 1, sort), n)[1:k, , drop = FALSE]
            found <- matrix(gaps[cbind(1:101, c(near$index))], 101)
            expect_equal(found, t(best), tolerance = 1e-4)
            expect_equal(near$distance, found, tolerance = 1e-3)
        }
    })
})

test_that("an epoch of the published recipe sees each cell once, reshuffled", {
    x <- randomCounts(20, 50)
    cells <- lapply(0:3, function(step) traceStep(x, "paper", step)$cells)
    expect_equal(lengths(cells), c(32, 18, 32, 18))
    expect_equal(sort(unlist(cells[1:2])), 0:49)
    expect_equal(sort(unlist(cells[3:4])), 0:49)
    expect_false(identical(cells[[1]], cells[[3]]))
})

test_that("groups keep their places from seed to seed", {
    x <- lapply(1:3, function(seed) simulateCells(400, 300, 10, seed = seed))
    apart <- vapply(x, function(sim) {
        mean(vasc(sim$counts, n_runs = 4, seed = 1)$runs$disagreement)
    }, 0)
    expect_lt(mean(apart), 0.025)
})
