test_that("counts come first, then an unscaled X, then raw", {
    x <- fileMatrix()
    dense <- unname(as.matrix(x))
    raw <- list("raw/X" = rbind(dense, 1))
    path <- h5adFile(x, more = c(raw, list("layers/counts" = 2 * dense)))
    expect_message(file <- openFile(path), "layers/counts")
    expect_false(file$logged)
    expect_identical(readQuietly(path), 2 * x)
    expect_identical(readQuietly(path, layer = "X"), x)
    expect_error(readExpression(path, layer = "a"), "\"X\", \"raw\", \"counts")

    expect_message(file <- openFile(h5adFile(x, more = raw)), "Reading X")
    expect_identical(file$logged, NA)
    for (layout in c("dense", "csr")) {
        path <- h5adFile(-x, layout, raw)
        expect_message(read <- readExpression(path), "raw/X")
        expect_equal(unname(as.matrix(read)), raw[[1]])
        expect_error(readExpression(h5adFile(-x, layout)), "look scaled")
    }
})

test_that("gene ids and categorical feature types are used", {
    path <- h5adFile(fileMatrix(), more = under(
        "var",
        gene_ids = c("E1", "A1", "E2"), "feature_types/codes" = c(1L, 0L, 1L),
        "feature_types/categories" = c("Antibody Capture", "Gene Expression")
    ))
    expect_equal(readQuietly(path, use_ids = TRUE)[, 1], c(E1 = 1200, E2 = 5))
})

test_that("the layouts that anndata writes agree", {
    skip_if_not_installed("rhdf5")
    path <- sharedPath("formats", "anndataR_example.h5ad")
    for (layer in c("csc_counts", "dense_counts")) {
        expect_identical(readQuietly(path, layer = layer), readQuietly(path))
    }
})
