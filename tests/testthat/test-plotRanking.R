test_that("each dimension shows its strongest genes, strongest on top", {
    ranking <- data.frame(
        gene = c("a", "b", "c", "flat"), rho_VASC1 = c(0.1, -0.9, 0.5, NA),
        rho_VASC2 = c(0.8, 0.3, -0.2, NA)
    )
    plot <- plotRanking(ranking, n = 2)
    bars <- ggplot2::layer_data(plot)
    expect_equal(bars$xmin + bars$xmax, c(-0.9, 0.5, 0.8, 0.3))
    panels <- ggplot2::ggplot_build(plot)$layout$panel_params
    upwards <- lapply(panels, function(panel) unname(panel$y$get_labels()))
    expect_equal(unlist(upwards), c("c", "b", "b", "a"))
    expect_equal(nrow(ggplot2::layer_data(plotRanking(ranking, 100))), 6)
    expect_error(plotRanking(ranking, 0), "`n`")
    expect_error(plotRanking(ranking[4, ]), "a gene that varies")
})

test_that("the result of rankGenes() is drawn, and a fit is refused", {
    ranking <- rankGenes(plot_fit, plot_sim$counts)
    bars <- ggplot2::layer_data(plotRanking(ranking, 5))
    expect_equal(nrow(bars), 10)
    expect_equal(
        bars$xmax[1] - bars$xmin[1], max(abs(ranking$rho_VASC1), na.rm = TRUE)
    )
    expect_error(plotRanking(plot_fit), "rankGenes")
})

test_that("rankings along any numbers are drawn, under their columns' names", {
    rank <- function(along) rankGenes(plot_fit, plot_sim$counts, along = along)
    expect_equal(nrow(ggplot2::layer_data(plotRanking(rank(1:90), 5))), 10)
    paths <- cbind(`CD4+ {T}` = 1:90, rho_2 = c(NA, sin(1:89)))
    expect_true(all(colnames(paths) %in% textOf(plotRanking(rank(paths)))))
})

test_that("passing genes get a panel of their own", {
    ranking <- data.frame(
        gene = c("steady", "passing", "weak"), rho_along = c(0.9, 0, 0.2),
        peak_along = c(0, 1.8, 0.1)
    )
    panels <- ggplot2::ggplot_build(plotRanking(ranking, 1))$layout$panel_params
    shown <- lapply(panels, function(panel) unname(panel$y$get_labels()))
    expect_equal(unlist(shown), c("steady", "passing"))
})

test_that("markers are dots for each group's best genes in all groups", {
    label <- plot_sim$cells$label
    markers <- rankGenes(plot_fit, plot_sim$counts, by = label)
    plot <- plotRanking(markers[rev(seq_len(nrow(markers))), ], 2)
    best <- unique(markers$gene[markers$rank <= 2])
    expect_equal(levels(plot$data$gene), best)
    expect_equal(nrow(ggplot2::layer_data(plot)), 3 * length(best))
    expect_true(all(c(best, as.character(label)) %in% textOf(plot)))
    expect_lte(nlevels(plotRanking(markers)$data$gene), 15)
    expect_error(plotRanking(markers[c("gene", "auroc")]), "by = groups")
})
