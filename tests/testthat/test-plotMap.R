map <- cbind(A = 1:60, B = sin(1:60), C = -(1:60))
groups <- rep(c("a", "b", "c"), each = 20)
dotsOf <- function(...) ggplot2::layer_data(plotMap(...))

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

test_that("both axes have one scale, under any theme", {
    maps <- list(flat = map, tall = map[, 2:1], even = map[, c(1, 3)])
    for (theme in list(NULL, ggplot2::theme_void())) {
        expect_equal(stretchOf(plotMap(map) + theme), 1)
        expect_equal(stretchOf(plotMap(maps) + theme), rep(1, 3))
    }
    expect_equal(stretchOf(plotMap(map, map, split_by = groups)), rep(1, 9))
    expect_equal(stretchOf(plotMap(maps, split_by = groups)), rep(1, 9))
    expect_equal(stretchOf(plotMap(maps[1], background = -map)), 1)
})

test_that("each column of numbers spans the colours, and states its range", {
    genes <- cbind(strong = 1:60, weak = (60:1) / 1000, flat = 2, none = NA)
    coloursOf <- function(...) {
        drawn <- dotsOf(map, genes, ...)
        split(drawn$colour, drawn$PANEL)
    }
    own <- coloursOf()
    expect_equal(own[[2]], own[[1]])
    expect_equal(own[[2]][c(1, 60)], VIRIDIS_ENDS)
    expect_setequal(own[[3]], VIRIDIS_ENDS[1])
    expect_setequal(own[[4]], GREY)
    ranges <- c("1 to 60", "0.001 to 0.06", "all 2", "no values")
    expect_true(all(ranges %in% textOf(plotMap(map, genes))))
    expect_lte(length(unique(coloursOf(shared_scale = TRUE)[[2]])), 2)
    # One gene's groups are there to be compared, so they share its scale.
    expect_false(VIRIDIS_ENDS[2] %in% coloursOf(split_by = groups)[[1]])
})

test_that("split_by puts each cell in its group's panel", {
    half <- factor(rep(c("odd", "even", NA), 20), c("odd", "unused", "even"))
    drawn <- dotsOf(map, groups, split_by = half)
    expect_equal(as.integer(drawn$PANEL), (drawn$x - 1) %% 3 + 1)
    expect_equal(drawn$colour, rep(PALETTE[1:3], each = 20)[drawn$x])
    expect_equal(nrow(drawn), 60)
    expect_error(plotMap(map, split_by = half[-1]), "`split_by`.*not 59")
    expect_error(plotMap(map, split_by = map), "one vector")
    expect_error(plotMap(1:200, split_by = 1:200), "at most 100 groups")
})

test_that("facets added by hand are right, or an error", {
    group <- rep(1:2, 30)
    by_hand <- ggplot2::facet_wrap(~ factor(group))
    plot <- plotMap(map, groups, background = -map, show_labels = TRUE)
    layers <- ggplot2::ggplot_build(plot + by_hand)$data
    expect_equal(layers[[1]]$x, rep(-(1:60), 2))
    for (layer in layers[2:3]) {
        expect_equal(as.integer(layer$PANEL), group[layer$x])
    }
    expect_error(textOf(plotMap(map, map) + by_hand), "split_by")
    expect_error(textOf(plotMap(map) + ggplot2::facet_wrap(~group)), "group")
})

test_that("maps and values with names are lined up by name", {
    rownames(map) <- paste0("c", 1:60)
    drawn <- dotsOf(
        list(a = map, b = map[60:1, ]), rev(setNames(groups, rownames(map)))
    )
    expect_equal(drawn$colour, rep(PALETTE[1:3], each = 20)[drawn$x])
    expect_error(plotMap(map, setNames(groups, 1:60)), "no value named")
})

test_that("a far-off handful is pulled in and counted, but no real group is", {
    far <- rbind(map, c(5000, 0, 0), c(30, -1e6, 0))
    plot <- plotMap(far)
    drawn <- ggplot2::layer_data(plot)
    expect_equal(drawn$x[1:60], 1:60)
    dashes <- ggplot2::layer_data(plot, 2)
    expect_true(max(dashes$x) > 60 && drawn$x[61] > max(dashes$x))
    expect_true(min(dashes$y) < -1 && drawn$y[62] < min(dashes$y))
    expect_lt(max(abs(drawn[c("x", "y")])), 70)
    expect_match(textOf(plot), "Far-off cells \\(2\\)", all = FALSE)
    expect_equal(dotsOf(far, zoom = FALSE)$x, far[, 1])
    for (whole in list(rbind(map, map[1:10, ] + 5000), rbind(map * 0, 1))) {
        expect_equal(dotsOf(whole)$x, whole[, 1])
    }
})

test_that("labels do not overlap", {
    names <- paste("A long name", 1:12)
    cells <- rbind(cbind(sin(1:12), cos(1:12)), c(-30, -30), c(30, 30))
    withr::local_pdf(NULL)
    print(plotMap(cells, c(names, NA, NA), show_labels = TRUE))
    grid::grid.force()
    drawn <- grid::grid.get("textrepelgrob", grep = TRUE, global = TRUE)
    listed <- grid::grid.ls(viewports = TRUE, grobs = FALSE, print = FALSE)$name
    grid::seekViewport(grep("^panel", listed, value = TRUE)[1])
    inches <- function(convert, get) {
        vapply(drawn, function(text) convert(get(text), "in", TRUE), 0)
    }
    apart <- function(convert, at, size) {
        dist(inches(convert, function(text) text[[at]])) >
            min(inches(convert, size))
    }
    expect_length(drawn, 12)
    expect_true(all(
        apart(grid::convertWidth, "x", grid::grobWidth) |
            apart(grid::convertHeight, "y", grid::grobHeight)
    ))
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
    cropped <- plotMap(map, groups, show_labels = TRUE) + ggplot2::xlim(1, 30)
    expect_setequal(ggplot2::layer_data(cropped, 2)$label, c("a", "b"))
})

test_that("points shrink as cells grow, down to a size that still shows", {
    sizes <- vapply(c(50, 5000, 1e6), pointSize, 0, n_panels = 1)
    expect_true(all(diff(sizes) < 0) && all(sizes >= 0.1 & sizes <= 3))
    expect_setequal(dotsOf(map, point_size = 4)$size, 4)
})

test_that("users' text is shown as it is", {
    odd <- c("stop('no')", "{1 + 1}", "CD4+ `T`", "x^2", "50%", "a ~ b")
    colours <- setNames(data.frame(rep(odd[1:2], 30)), odd[3])
    maps <- setNames(list(map), odd[4])
    shown <- textOf(plotMap(
        maps, colours, legend_title = odd[5], split_by = rep(odd[6], 60)
    ))
    expect_type(shown, "character")
    expect_true(all(odd %in% shown))
})

test_that("drawing uses no random numbers", {
    withr::local_seed(1)
    before <- .Random.seed
    withr::local_pdf(NULL)
    print(plotMap(map, groups, dims = 1, show_labels = TRUE))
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
