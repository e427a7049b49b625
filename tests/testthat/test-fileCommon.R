test_that("chosen cells of a dense matrix become sparse, on any threads", {
    x <- unname(as.matrix(randomCounts(600, 700)))
    x[c(1, 513, 9000)] <- NA
    cells <- c(1:650, 700L, 3L)
    for (type in c("double", "integer", "logical")) {
        storage.mode(x) <- type
        for (n_threads in 1:2) {
            found <- denseToSparse(x, cells, FALSE, n_threads)
            expect_identical(as.vector(found), as.double(x[, cells]))
            expect_identical(denseToSparse(t(x), cells, TRUE, n_threads), found)
        }
        expect_true(methods::validObject(found))
        expect_false(0 %in% found@x)
    }
    expect_equal(dim(denseToSparse(x, integer())), c(600, 0))
    expect_error(denseToSparse(x, 701), "out of range")
    expect_error(denseToSparse(x, 601, TRUE), "out of range")
    expect_error(denseToSparse(matrix("a"), 1), "numeric or logical")
})
