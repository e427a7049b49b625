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

test_that("a file that needs a newer HDF5 is not called damaged", {
    path <- tenxFile(fileMatrix())
    bytes <- readBin(path, "raw", file.size(path))
    # The version of the superblock.
    writeBin(replace(bytes, 9, as.raw(9)), path)
    said <- conditionMessage(expect_error(readExpression(path), "newer HDF5"))
    expect_false(grepl("damaged", said))
})

test_that("a file that another program has locked is not called damaged", {
    skip_if_not_installed("callr")
    withr::local_envvar(HDF5_USE_FILE_LOCKING = NA)
    path <- tenxFile(fileMatrix())
    writer <- callr::r_session$new(wait_timeout = 6e4)
    withr::defer(writer$close())
    writer$run(function(path) {
        assign("held", rhdf5::H5Fopen(path, "H5F_ACC_RDWR"), globalenv())
        NULL
    }, list(path))
    expect_error(readExpression(path), "another program has locked it")
    writer$run(function() rhdf5::h5closeAll())
    expect_identical(readExpression(path), fileMatrix())
})
