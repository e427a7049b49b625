test_that("a loom file's layers and ids can be chosen", {
    x <- fileMatrix()
    path <- loomFile(x, list(
        "layers/spliced" = 2 * t(unname(as.matrix(x))),
        "row_attrs/Accession" = c("E1", "E2", "E3")
    ))
    expect_identical(readExpression(path, layer = "spliced"), 2 * x)
    expect_equal(rownames(readExpression(path, TRUE)), c("E1", "E2", "E3"))
    expect_error(readExpression(path, layer = "a"), "\"spliced\"")
})
