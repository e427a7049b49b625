PATH <- simulatePath(300)
PATH_FIT <- quickFit(PATH$counts)

# The dots and the lines of a plot.
trendOf <- function(genes, along = PATH$age, ..., x = PATH$counts) {
    plot <- plotTrend(PATH_FIT, x, genes, along, ...)
    layers <- expect_no_warning(ggplot2::ggplot_build(plot))$data
    list(dots = layers[[1]], lines = layers[[3]])
}

test_that("dots are the observed values, and lines peak where genes do", {
    drawn <- trendOf(c("gene200", "gene100", "gene1"))
    depth <- colSums(PATH$counts)
    observed <- log2(1 + PATH$counts[100, ] / depth * median(depth))
    dots <- drawn$dots[drawn$dots$PANEL == 2, ]
    expect_equal(
        dots$y[order(dots$x)], unname(observed[order(PATH$age)]),
        tolerance = 1e-4
    )
    peaks <- sapply(split(drawn$lines, drawn$lines$PANEL), function(line) {
        line$x[which.max(line$y)]
    })
    expect_lt(max(abs(peaks - c(1, 0.5, 0))), 0.06)
})

test_that("each branch has a line over its own cells", {
    late <- ifelse(PATH$age > 0.6, "late", ifelse(PATH$age < 0.4, "early", NA))
    drawn <- trendOf(1, by = late)
    expect_equal(sum(drawn$dots$colour == GREY), sum(is.na(late)))
    expect_equal(
        unname(tapply(drawn$lines$x, drawn$lines$group, range)),
        unname(tapply(PATH$age, late, range))
    )
    both <- cbind(a = PATH$age, b = replace(PATH$age, PATH$age > 0.5, NA))
    drawn <- trendOf(1, both)
    expect_equal(nrow(drawn$dots), sum(!is.na(both)))
    expect_equal(length(unique(drawn$lines$colour)), 2)
})

test_that("cells are matched by name, and few stages give their means", {
    age <- setNames(PATH$age, colnames(PATH$counts))
    expect_equal(
        trendOf(5, age, x = PATH$counts[, 300:1])$lines, trendOf(5)$lines
    )
    drawn <- trendOf(5, ordered(PATH$age > 0.5))
    expect_equal(drawn$lines$y, c(tapply(drawn$dots$y, drawn$dots$x, mean)),
                 ignore_attr = TRUE)
    lone <- trendOf(5, by = seq_along(age) > 1)$lines
    expect_true(all(is.finite(lone$y)))
})

test_that("bad arguments are named", {
    expect_error(trendOf("absent"), "`genes` names genes that are not")
    expect_error(trendOf(character()), "from 1 to 100 genes")
    expect_error(trendOf(1, PATH$age[-1]), "`along`")
    expect_error(trendOf(1, by = PATH$age), "`by` must be from 1 to 20")
    expect_error(trendOf(1, cbind(PATH$age, PATH$age), by = PATH$age > 0), "by")
    expect_error(trendOf(1, df = 1), "`df`")
})
