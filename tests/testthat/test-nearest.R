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

expect_earliest <- function(points, queries) {
    best <- firstOf(squaredGaps(points, queries), 1000, order)
    onEachTarget(function() {
        for (k in c(2, 20, 1000)) {
            found <- cpp_nearest(points, queries, k, 1)$index
            expect_identical(found, best[, 1:k])
        }
    })
}

test_that("ties go to the earlier point", {
    withr::local_seed(1)
    # Whole numbers with a whole mean, so that rounding breaks no tie.
    half <- matrix(sample(-2:2, 3 * 2250, TRUE), ncol = 3)
    expect_earliest(rbind(half, -half), half[1:20, ])
})

test_that("copies of one point are all found", {
    expect_earliest(matrix(1, 4500, 3), diag(3))
})

test_that("the search is exact far from the origin", {
    withr::local_seed(1)
    points <- matrix(1024 + sample(4096, 2 * 600, TRUE) / 4096, ncol = 2)
    queries <- points[1:50, ]
    expect_close(
        cpp_nearest(points, queries, 5, 1)$distance,
        firstOf(sqrt(squaredGaps(points, queries)), 5, sort), 1e-3
    )
})
