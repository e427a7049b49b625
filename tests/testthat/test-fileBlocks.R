test_that("every layout gives any cells, and leaves nothing open", {
    x <- randomCounts(17, 40)
    x[, c(1, 20, 40)] <- 0
    x <- Matrix::drop0(x)
    paths <- c(
        tenxFile(x), loomFile(x), h5adFile(x), h5adFile(x, "csr"),
        h5adFile(x, "csc")
    )
    bare <- withoutNames(x)
    for (path in paths) {
        expect_identical(readQuietly(path), x)
        file <- suppressMessages(openFile(path))
        expect_true(file$on_disk)
        for (cells in list(5:30, 20L, 7L, c(1:3, 9L, 20L, 38L, 40L), 0[0])) {
            expect_identical(file$read(cells), bare[, cells, drop = FALSE])
        }
    }
    expect_length(rhdf5::h5validObjects(), 0)
})

test_that("a reader holds no names and works from another folder", {
    path <- tenxFile(randomCounts(3, 5000))
    file <- withr::with_dir(dirname(path), openFile(basename(path)))
    expect_lt(length(serialize(as.list(environment(file$read)), NULL)), 1000)
    read <- unserialize(serialize(file$read, NULL))
    expect_identical(read(11:20), file$read(11:20))
})

test_that("cells past 2^31 values are read, and the whole is refused", {
    path <- tenxFile(
        fileMatrix(),
        indptr = c(0, 3e9, 3e9 + 1, 3e9 + 3), data = NULL, indices = NULL
    )
    # Chunks that were never written take no room.
    parts <- list("matrix/data" = 4:6, "matrix/indices" = c(1L, 2L, 0L))
    for (name in names(parts)) {
        rhdf5::h5createDataset(
            path, name, 3e9 + 3,
            storage.mode = "integer", chunk = 1000
        )
        rhdf5::h5write(parts[[name]], path, name, start = 3e9 + 1, count = 3)
    }
    expect_equal(as.vector(openFile(path)$read(2:3)), c(0, 4, 0, 6, 0, 5))
    expect_error(readExpression(path), "Pass the path to vasc()", fixed = TRUE)
})

test_that("a file that changes between two reads is an error", {
    x <- randomCounts(17, 40)
    path <- h5adFile(x, "csc")
    file <- suppressMessages(openFile(path))
    file$read(1:5)
    file.copy(h5adFile(2 * x, "csc"), path, overwrite = TRUE)
    expect_error(file$read(6:9), "was changed")
    expect_error(file$annotation("i"), "was changed")
    unlink(path)
    expect_error(file$read(6:9), "or removed")
})
