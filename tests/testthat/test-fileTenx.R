test_that("an .h5 file gives genes only, named by symbol or id", {
    x <- fileMatrix()
    path <- tenxFile(
        x,
        "features/name" = c("A", "B", "A"), "features/id" = c("1", "2", "3"),
        "features/feature_type" =
            c("Gene Expression", "Antibody Capture", "Gene Expression")
    )
    expect_message(read <- readExpression(path), "Antibody Capture")
    expect_identical(read, `rownames<-`(x[-2, ], c("A_1", "A_3")))
    expect_equal(rownames(readQuietly(path, use_ids = TRUE)), c("1", "3"))
})
