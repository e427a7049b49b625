map <- cbind(A = 1:60, B = sin(1:60), C = -(1:60))
groups <- rep(c("a", "b", "c"), each = 20)
dotsOf <- function(...) ggplot2::layer_data(plotMap(...))

# All the text of a plot as it is drawn.
textOf <- function(plot) {
    withr::local_pdf(NULL)
    collect <- function(grob) {
        c(grob$label, unlist(lapply(c(grob$grobs, grob$children), collect)))
    }
    unname(collect(ggplot2::ggplotGrob(plot)))
}

test_that("cells keep their place and label, and groups are interleaved", {
    drawn <- dotsOf(map, groups, dims = c(1, 3))
    expect_setequal(drawn$x, 1:60)
    expect_equal(drawn$y, -drawn$x)
    expect_equal(drawn$colour, rep(PALETTE[1:3], each = 20)[drawn$x])
    expect_setequal(tail(drawn$colour, 6), PALETTE[1:3])
    expect_true(all(c("A", "C") %in% textOf(plotMap(map, dims = c(1, 3)))))
})

test_that("high values are on top, and missing ones are grey beneath", {
    expect_equal(dotsOf(map, c(59:1, NA))$x, 60:1)
    for (value in list(1:60, groups, ordered(groups), groups == "a")) {
        value[30] <- NA
        first <- dotsOf(map, value)[1, ]
        expect_equal(c(first$x, first$shape), c(30, 16))
        expect_equal(first$colour, GREY)
    }
    expect_setequal(dotsOf(map, rep(NA, 60))$colour, GREY)
})

test_that("maps and columns get panels, in the order given", {
    maps <- list(z = map, a = as.data.frame(map * 100))
    plot <- plotMap(maps, cbind(up = 1:60, down = 60:1))
    drawn <- ggplot2::layer_data(plot)
    on_top <- vapply(split(drawn$x, drawn$PANEL), tail, 0, n = 1)
    expect_equal(unname(on_top), c(60, 1, 6000, 100))
    expect_equal(ggplot2::layer_scales(plot)$x$get_limits(), c(1, 60))
    expect_true(all(c("z", "a", "up", "down") %in% textOf(plot)))
    labels <- data.frame(one = groups, two = rep(c("a", "d"), 30))
    expect_setequal(dotsOf(map, labels)$colour, PALETTE[1:4])
})

test_that("one dimension is spread into a strip", {
    drawn <- dotsOf(map[, 1], groups)
    expect_setequal(drawn$x, 1:60)
    expect_length(unique(drawn$y), 60)
    expect_equal(dotsOf(map, dims = 3)$x, -(1:60))
})

test_that("labels go on the map on request, or when there are many", {
    named <- ggplot2::layer_data(plotMap(map, groups, show_labels = TRUE), 2)
    expect_equal(as.character(named$label), groups[named$x])
    expect_equal(nrow(ggplot2::layer_data(plotMap(map, factor(1:60)), 2)), 60)
})

test_that("points shrink as cells grow, down to a size that still shows", {
    sizes <- vapply(c(50, 5000, 1e6), pointSize, 0, n_panels = 1)
    expect_true(all(diff(sizes) < 0) && all(sizes >= 0.1 & sizes <= 3))
    expect_setequal(dotsOf(map, point_size = 4)$size, 4)
})

test_that("users' text is shown as it is", {
    odd <- c("stop('no')", "{1 + 1}", "CD4+ `T`", "x^2", "50%")
    colours <- setNames(data.frame(rep(odd[1:2], 30)), odd[3])
    maps <- setNames(list(map), odd[4])
    shown <- textOf(plotMap(maps, colours, legend_title = odd[5]))
    expect_type(shown, "character")
    expect_true(all(odd %in% shown))
})

test_that("drawing uses no random numbers", {
    withr::local_seed(1)
    before <- .Random.seed
    textOf(plotMap(map, groups, dims = 1))
    expect_identical(.Random.seed, before)
})

test_that("bad arguments are named", {
    expect_error(plotMap(map, groups[-1]), "each of the 60 cells, not 59")
    expect_error(plotMap(map, t(map)), "one row for each")
    expect_error(plotMap(map, as.list(groups)), "a vector, a factor")
    expect_error(plotMap(map, data.frame(groups, 1:60)), "all numbers or all")
    expect_error(plotMap(map, dims = c(1, 4)), "`dims`.*1 to 3")
    expect_error(plotMap(map, dims = c(1, 1)), "`dims`")
    expect_error(plotMap(list(map, map)), "distinct names")
    expect_error(plotMap(list()), "one or more maps")
    expect_error(plotMap(list(a = map, b = map[-1, ])), "same cells.*60, 59")
    expect_error(plotMap(map * NA), "`coordinates`.*finite")
    expect_error(plotMap(map, background = "a"), "`background`")
    expect_error(plotMap(map, point_size = -1), "`point_size`")
    expect_error(plotMap(map, color_by = groups), "unused argument")
})
