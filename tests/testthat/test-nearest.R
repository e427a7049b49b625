squaredGaps <- function(points, queries) {
    gaps <- apply(queries, 1, function(q) colSums((t(points) - q)^2))
    matrix(gaps, nrow(points))
}

firstOf <- function(gaps, k, sorter) {
    sorted <- matrix(apply(gaps, 2, sorter), nrow(gaps))
    t(sorted[seq_len(min(k, nrow(gaps))), , drop = FALSE])
}

test_that("the neighbour search is exact for any shape and any k", {
    withr::local_seed(1)
    for (n in c(1, 7, 513, 2049, 4500)) {
        dims <- sample(60, 1)
        points <- matrix(rnorm(n * dims), n)
        queries <- matrix(rnorm(53 * dims), 53)
        gaps <- sqrt(squaredGaps(points, queries))
        best <- firstOf(gaps, 1000, sort)
        onEachTarget(function() {
            for (k in c(1, 5, 85, 86, 1000)) {
                near <- cpp_nearest(points, queries, k, 2)
                found <- matrix(gaps[cbind(c(near$index), 1:53)], 53)
                expect_close(found, best[, seq_len(min(k, n))], 1e-4)
                expect_close(near$distance, found, 1e-5)
                expect_true(all(apply(near$index, 1, anyDuplicated) == 0))
            }
        })
    }
})

test_that("ties go to the earlier point", {
    withr::local_seed(1)
    for (values in list(-2:2, 1)) {
        points <- matrix(sample(values, 3 * 4500, TRUE), ncol = 3)
        queries <- matrix(sample(-2:2, 3 * 20, TRUE), ncol = 3)
        best <- firstOf(squaredGaps(points, queries), 1000, order)
        onEachTarget(function() {
            for (k in c(2, 20, 1000)) {
                found <- cpp_nearest(points, queries, k, 1)$index
                expect_identical(found, best[, 1:k])
            }
        })
    }
})
