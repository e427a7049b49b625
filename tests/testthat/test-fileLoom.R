test_that("a loom file's layers and ids can be chosen", {
    x <- fileMatrix()
    path <- loomFile(x, list(
        "layers/spliced" = 2 * t(unname(as.matrix(x))),
        "row_attrs/Accession" = c("E1", "E2", "E3")
    ))
    expect_identical(readQuietly(path, layer = "spliced"), 2 * x)
    expect_equal(rownames(readExpression(path, TRUE)), c("E1", "E2", "E3"))
    expect_error(readExpression(path, layer = "a"), "\"spliced\"")
})

test_that("a loom file from anndata gives genes only, under any index name", {
    x <- fileMatrix()
    for (index in list(c("var_names", "obs_names"), c("marker", "well"))) {
        parts <- list(
            matrix = t(unname(as.matrix(x))),
            "row_attrs/gene_ids" = c("E1", "A1", "E2"),
            "row_attrs/feature_types" =
                c("Gene Expression", "Antibody Capture", "Gene Expression"),
            "col_attrs/donor" = c("a", "a", "b")
        )
        parts[paste0(c("row", "col"), "_attrs/", index)] <- dimnames(x)
        expect_identical(readQuietly(hdf5File(parts)), x[-2, ])
    }
})
