test_that("counts are found by their values, wherever they are", {
    x <- randomCounts(17, 40)
    counts <- unname(as.matrix(x))
    logs <- log1p(counts)
    places <- list(
        list("raw/X" = counts), list("layers/umis" = counts),
        list("layers/counts" = logs, "raw/X" = counts),
        list("raw/X" = logs, "layers/before" = counts, "layers/z" = -logs),
        list("layers/spliced" = counts, "layers/unspliced" = 2 * counts),
        list("layers/mask" = 1 * (counts > 0), "layers/original" = counts)
    )
    for (more in places) {
        for (main in list(log1p(x), -x)) {
            found <- readQuietly(h5adFile(main, "csr", more))
            expect_identical(withoutNames(found), withoutNames(x))
        }
    }
    misnamed <- h5adFile(x, more = list("layers/counts" = logs))
    expect_identical(readQuietly(misnamed), x)
    loom <- loomFile(log1p(x), list("layers/counts" = t(counts)))
    expect_message(expect_identical(readExpression(loom), x), "layers/counts")
    two <- list("layers/a" = counts, "layers/b" = 2 * counts)
    expect_error(readExpression(h5adFile(log1p(x), more = two)), "`layer`")
})

test_that("new data give the layer that a model was fitted on", {
    x <- randomCounts(17, 40)
    counts <- unname(as.matrix(x))
    open <- function(...) suppressMessages(openFile(...))
    path <- h5adFile(x, more = list("layers/clean" = 2 * counts))
    expect_null(open(path)$part)
    expect_equal(open(path, layer = "clean")$part, "clean")
    expect_equal(sum(open(path, prefer = "clean")$read(1:40)), 2 * sum(x))
    expect_equal(open(path, layer = "X", prefer = "clean")$part, "X")
    expect_null(open(path, prefer = "counts")$part)
    expect_error(open(path, prefer = "soupx"), "fitted on \"soupx\"")
})
