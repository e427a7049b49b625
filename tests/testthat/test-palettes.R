test_that("twenty labels and grey stay apart under colour blindness", {
    skip_if_not_installed("colorspace")
    skip_if_not_installed("farver")
    colours <- c(PALETTE, GREY)
    expect_length(colours, 21)
    for (view in list(identity, colorspace::deutan, colorspace::protan)) {
        seen <- farver::decode_colour(view(colours))
        apart <- farver::compare_colour(seen, seen, "rgb", method = "cie2000")
        expect_gt(min(apart[lower.tri(apart)]), 10)
    }
})

test_that("every label has its own colour and shape", {
    for (n in c(1, 7, 8, 20, 21, 140)) {
        drawn <- ggplot2::layer_data(plotMap(cbind(1:n, 0), factor(1:n)))
        expect_equal(nrow(unique(drawn[c("colour", "shape")])), n)
        expect_length(unique(drawn$colour), min(n, 20))
        expect_identical(length(unique(drawn$shape)) > 1, n > 7)
    }
})

test_that("ordered labels grow lighter in their own order", {
    stages <- c("zygote", "2-cell", "16-cell", "blastocyst")
    drawn <- ggplot2::layer_data(plotMap(1:4, ordered(stages, stages)))
    channels <- t(col2rgb(drawn$colour[order(drawn$x)])) / 255
    expect_true(all(diff(convertColor(channels, "sRGB", "Lab")[, 1]) > 10))
})
