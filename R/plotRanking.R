#' Plot the top-ranked genes
#'
#' Draws, for each dimension of the map or column of `along`, the genes with the
#' largest absolute Spearman correlation.
#'
#' @param ranking A data frame from [rankGenes()], or some of its rows.
#' @param n A whole number: how many genes to show in each panel.
#' @return A ggplot.
#' @examples
#' sim <- simulateCells()
#' fit <- vasc(sim$counts)
#' plotRanking(rankGenes(fit, sim$counts), n = 10)
#' @export
plotRanking <- function(ranking, n = 20) {
    columns <- grep("^rho_", names(ranking), value = TRUE)
    checkThat(
        is.data.frame(ranking) && "gene" %in% names(ranking) &&
            all(vapply(ranking[columns], is.numeric, NA)) &&
            any(!is.na(ranking[columns])),
        "ranking", "the result of `rankGenes(fit, x)`, with a gene that varies"
    )
    checkCount(n)
    top <- do.call(rbind, lapply(columns, topGenes, ranking = ranking, n = n))
    # A gene can be in several panels, so each bar has a level of its own.
    top$bar <- factor(seq_len(nrow(top)), rev(seq_len(nrow(top))))
    ggplot2::ggplot(top, ggplot2::aes(.data$rho, .data$bar)) +
        ggplot2::geom_col(
            ggplot2::aes(fill = .data$rho > 0), width = 0.7, orientation = "y"
        ) +
        ggplot2::geom_vline(xintercept = 0, linewidth = 0.3) +
        rankingFacets(columns) +
        ggplot2::scale_y_discrete(labels = stats::setNames(top$gene, top$bar)) +
        ggplot2::scale_fill_manual(
            values = c("FALSE" = PALETTE[1], "TRUE" = PALETTE[4]),
            guide = "none"
        ) +
        ggplot2::expand_limits(x = c(-1, 1)) +
        ggplot2::labs(x = "Spearman correlation", y = NULL) +
        paperTheme() +
        ggplot2::theme(axis.text.y = ggplot2::element_text(face = "italic"))
}

# A lone vector has no name worth a title.
rankingFacets <- function(columns) {
    if (identical(columns, "rho_along")) return(NULL)
    ggplot2::facet_wrap("dimension", scales = "free_y")
}

topGenes <- function(column, ranking, n) {
    rho <- ranking[[column]]
    best <- utils::head(order(-abs(rho), na.last = NA), n)
    data.frame(
        gene = as.character(ranking$gene[best]), rho = rho[best],
        dimension = factor(rep(sub("^rho_", "", column), length(best)))
    )
}
