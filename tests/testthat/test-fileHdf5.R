test_that("truncated, damaged and foreign HDF5 files are errors", {
    x <- fileMatrix()
    expect_error(readExpression(cutFile(tenxFile(x), 100)), "truncated")
    expect_error(readExpression(tenxFile(x, data = 1:4)), "pointers")
    expect_error(readExpression(tenxFile(x, indices = 1:5)), "damaged")
    expect_error(readExpression(tenxFile(x, barcodes = "a")), "1 names")
    expect_error(readExpression(tenxFile(x, shape = c(9e6, 3))), "limits")
    expect_error(readExpression(hdf5File(list(a = 1))), "not a Cell Ranger")
    expect_length(rhdf5::h5validObjects(), 0)
})

test_that("a missing value is named with its gene and cell", {
    x <- fileMatrix()
    x[2, 3] <- NaN
    for (path in c(tenxFile(x), loomFile(x))) {
        expect_error(readExpression(path), "gene \"nan\" in cell \"c3\"")
    }
})
