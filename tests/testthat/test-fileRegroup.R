test_that("any layout is regrouped by cell, whatever the step", {
    x <- randomCounts(9, 1100)
    x[, 513:1024] <- 0
    x <- Matrix::drop0(x)
    cells <- c(2:9, 510:515, 1025:1100)
    rows <- c(0:2, -1L, 3:7)
    options <- list(layer = NULL)
    paths <- c(h5adFile(x), h5adFile(x, "csr"), h5adFile(x, "csc"), loomFile(x))
    for (path in paths) {
        file <- localHdf5(path)
        matrix <- suppressMessages(describeHdf5(file, path, options))$matrix
        matrix$chunk <- if (isDense(matrix)) c(2, 300) else 100
        cache <- list2env(list(buckets = regroup(file, matrix, path, 700)))
        expected <- withoutNames(x[-4, cells])
        found <- readRegrouped(file, matrix, cells, rows, cache, path)
        expect_identical(found, expected)
        if (!isDense(matrix)) next
        found <- readDense(file, matrix, cells, rows, path, step = 700)
        expect_identical(found, expected)
    }
})

test_that("a file stored by gene is scanned once, and its copy removed", {
    x <- randomCounts(9, 40)
    read <- suppressMessages(openFile(h5adFile(x, "csc")))$read
    folder <- function() environment(read)$cache$buckets$folder
    read(1:10)
    first <- folder()
    read(11:20)
    expect_identical(folder(), first)
    # As on a worker that cannot see the first copy.
    unlink(first, recursive = TRUE)
    expect_identical(read(21:30), withoutNames(x[, 21:30]))
    second <- folder()
    expect_true(dir.exists(second))
    rm(read)
    gc()
    expect_false(dir.exists(second))
})
