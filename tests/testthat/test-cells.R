CELLS <- c("AC-1", "GT-1", "TT-1")

matched <- function(values, cells = CELLS) matchCells(values, cells, 3, "v")

test_that("values with names are matched by name, in any container", {
    values <- c(`TT-1` = 3, other = 9, `AC-1` = 1, `GT-1` = 2)
    forms <- list(
        values, factor(values), as.array(values), cbind(values),
        data.frame(values), setNames(values, make.names(names(values)))
    )
    if (requireNamespace("S4Vectors", quietly = TRUE)) {
        forms <- c(forms, S4Vectors::DataFrame(data.frame(values)))
        expect_identical(matched(S4Vectors::Rle(1:3)), 1:3)
    }
    for (form in forms) {
        expect_equal(as.numeric(unlist(matched(form))), 1:3)
    }
    ids <- data.frame(v = 3:1, row.names = c(30L, 20L, 10L))
    expect_equal(matched(ids, c("10", "20", "30"))$v, 1:3)
})

test_that("without names on both sides, values go by position", {
    expect_identical(matched(3:1), 3:1)
    named <- c(z = 1, y = 2, x = 3)
    expect_identical(matched(named, NULL), named)
    expect_equal(matched(data.frame(v = 3:1), c("3", "1", "2"))$v, 3:1)
    expect_equal(matched(data.frame(v = 1:9)[9:7, , drop = FALSE])$v, 9:7)
    twins <- c(a = 1, a = 2, b = 3)
    expect_identical(matched(twins, names(twins)), twins)
})

test_that("values that do not fit the cells are errors", {
    expect_error(matched(1:2), "`v`.*3 cells, not 2")
    sorted <- data.frame(v = 1:3)[3:1, , drop = FALSE]
    expect_error(matched(sorted, c("1", "2", "3")), "ids or old row numbers")
    expect_error(matched(NULL), "`v`")
    expect_error(matched(list(1, 2, 3)), "`v` must be a vector")
    expect_error(matched(c(a = 1, b = 2, c = 3)), "\"a\".*3 of the 3.*\"AC-1\"")
    expect_error(matched(c(`AC-1` = 1, `GT-1` = 2)), "1 of the 3.*\"TT-1\"")
    expect_error(matched(setNames(1:4, CELLS[c(1:3, 1)])), "more than one")
    expect_error(matched(c(b = 1, a = 2), c("a", "a", "b")), "more than one")
})
