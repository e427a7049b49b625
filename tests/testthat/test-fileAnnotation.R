test_that("the cells' columns are decoded in each layout", {
    x <- fileMatrix()
    annotation <- function(path) suppressMessages(openFile(path))$annotation
    read <- annotation(h5adFile(x, more = under(
        "obs",
        "new/codes" = c(1L, -1L, 0L), "new/categories" = c("a", "b"),
        old = c(1L, -1L, 0L), "__categories/old" = c("a", "b"),
        "nullable/values" = 4:6, "nullable/mask" = c(0L, 1L, 0L),
        depth = c(0.5, 2, 3)
    )))
    expect_identical(read("new"), factor(c("b", NA, "a")))
    expect_identical(read("old"), read("new"))
    expect_identical(read("nullable"), c(4L, NA, 6L))
    expect_identical(read("depth"), c(0.5, 2, 3))
    expect_error(read("donor"), "no column \"donor\".*\"depth\", \"i\"")

    read <- annotation(loomFile(x, under("col_attrs", a = 1:3, xy = diag(3))))
    expect_identical(read("a"), 1:3)
    expect_error(read("xy"), "one value for each cell")
    expect_null(annotation(tenxFile(x)))
})

test_that("columns that anndata wrote are decoded", {
    skip_if_not_installed("rhdf5")
    annotation <- function(name) {
        suppressMessages(openFile(sharedPath("formats", name)))$annotation
    }
    expect_identical(
        annotation("pbmc68k_reduced_legacy.h5ad")("bulk_labels"),
        annotation("pbmc68k_reduced_new.h5ad")("bulk_labels")
    )
    read <- annotation("anndataR_example.h5ad")
    expect_identical(read("BoolNA")[1:3], c(FALSE, NA, TRUE))
    expect_equal(read("IntNA")[1:2], c(NA, 42))
})
