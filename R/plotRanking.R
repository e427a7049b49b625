#' Plot the top-ranked genes
#'
#' Draws, for each dimension of the map or column of `along`, the genes with the
#' largest absolute Spearman correlation. Along a trajectory, a second panel has
#' the genes that rise and fall again the most.
#'
#' Markers are drawn as a dot plot of each group's best genes in all groups. A
#' dot's area is the share of the group's cells that detect the gene, and its
#' colour the log2 fold change against the other cells.
#'
#' @param ranking A data frame from [rankGenes()], or some of its rows.
#' @param n A whole number: how many genes to show in each panel, or for each
#'   group. Of markers, the default shows at most 5 for each and some 40 in all.
#' @return A ggplot.
#' @examples
#' sim <- simulateCells()
#' fit <- vasc(sim$counts)
#' plotRanking(rankGenes(fit, sim$counts), n = 10)
#' plotRanking(rankGenes(fit, sim$counts, by = sim$cells$label))
#' @export
plotRanking <- function(ranking, n = 20) {
    checkCount(n)
    if (is.data.frame(ranking) && "auroc" %in% names(ranking)) {
        return(plotMarkers(ranking, if (!missing(n)) n))
    }
    columns <- grep("^rho_", names(ranking), value = TRUE)
    checkThat(
        is.data.frame(ranking) && "gene" %in% names(ranking) &&
            all(vapply(ranking[columns], is.numeric, NA)) &&
            any(!is.na(ranking[columns])),
        "ranking", "the result of `rankGenes(fit, x)`, with a gene that varies"
    )
    axes <- sub("^rho_", "", columns)
    top <- do.call(rbind, lapply(axes, topGenes, ranking = ranking, n = n))
    # A gene can be in several panels, so each bar has a level of its own.
    top$bar <- factor(seq_len(nrow(top)), rev(seq_len(nrow(top))))
    ggplot2::ggplot(top, ggplot2::aes(.data$score, .data$bar)) +
        ggplot2::geom_col(
            ggplot2::aes(fill = .data$way), width = 0.7, orientation = "y"
        ) +
        ggplot2::geom_vline(xintercept = 0, linewidth = 0.3) +
        rankingPanels(top) +
        ggplot2::scale_y_discrete(labels = stats::setNames(top$gene, top$bar)) +
        ggplot2::scale_fill_manual(
            values = c(down = PALETTE[1], up = PALETTE[4], peak = PALETTE[3]),
            guide = "none"
        ) +
        paperTheme() +
        ggplot2::theme(axis.text.y = ggplot2::element_text(face = "italic"))
}

RANKING_KINDS <- c(
    rho = "Rising or falling\n(Spearman correlation)",
    peak = "Rising and falling again\n(height of the peak)"
)

rankingPanels <- function(top) {
    peaks <- any(top$way == "peak")
    # A lone vector has no name worth a title.
    named <- !identical(levels(top$dimension), "along")
    facets <- c("dimension", "kind")[c(named, peaks)]
    ends <- unique(top[top$way != "peak", c("dimension", "kind")])
    scales <- if (peaks) "free" else "free_y"
    list(
        if (length(facets) > 0) ggplot2::facet_wrap(facets, scales = scales),
        ggplot2::geom_blank(
            ggplot2::aes(.data$end), merge(ends, data.frame(end = c(-1, 1))),
            inherit.aes = FALSE
        ),
        ggplot2::labs(x = if (!peaks) "Spearman correlation", y = NULL)
    )
}

topGenes <- function(axis, ranking, n) {
    do.call(rbind, lapply(names(RANKING_KINDS), function(kind) {
        score <- as.numeric(ranking[[paste0(kind, "_", axis)]])
        if (kind == "peak") score[score == 0] <- NA
        best <- utils::head(order(-abs(score), na.last = NA), n)
        each <- function(x) rep_len(x, length(best))
        way <- ifelse(score[best] > 0, "up", "down")
        if (kind == "peak") way <- kind
        data.frame(
            gene = as.character(ranking$gene[best]), score = score[best],
            way = each(way), dimension = factor(each(axis)),
            kind = factor(each(RANKING_KINDS[[kind]]), RANKING_KINDS)
        )
    }))
}

plotMarkers <- function(markers, n) {
    numbers <- c("auroc", "log2_fold_change", "detected")
    checkThat(
        all(c("group", "gene", numbers) %in% names(markers)) &&
            all(vapply(markers[numbers], is.numeric, NA)) && nrow(markers) > 0,
        "ranking", "the result of `rankGenes(fit, x, by = groups)`"
    )
    groups <- asCategory(markers$group, "ranking")
    if (is.null(n)) n <- min(5, ceiling(40 / nlevels(groups)))
    best <- order(groups, -markers$auroc, -markers$log2_fold_change)
    best <- best[data.table::rowid(groups[best]) <= n]
    markers$group <- factor(groups, rev(levels(groups)))
    markers$gene <- factor(markers$gene, unique(markers$gene[best]))
    ggplot2::ggplot(markers[!is.na(markers$gene), ], ggplot2::aes(
        .data$gene, .data$group,
        size = .data$detected, fill = .data$log2_fold_change
    )) +
        ggplot2::geom_point(shape = 21, stroke = 0.2, colour = "grey30") +
        ggplot2::scale_size_area(
            "Detected in", limits = c(0, 1), breaks = c(0.1, 0.5, 1),
            labels = c("10%", "50%", "100%"), max_size = 5
        ) +
        foldChangeScale() +
        ggplot2::labs(x = NULL, y = NULL) +
        paperTheme() +
        ggplot2::theme(axis.text.x = ggplot2::element_text(
            face = "italic", angle = 90, hjust = 1, vjust = 0.5
        ))
}

# A gene that a group lacks has a huge fold change, which would pale the others.
foldChangeScale <- function(most = 4) {
    ggplot2::scale_fill_gradient2(
        "log2 fold\nchange", low = PALETTE[1], high = PALETTE[4],
        limits = c(-most, most), breaks = c(-most, 0, most),
        labels = c(paste(-most, "or less"), 0, paste(most, "or more")),
        oob = function(x, range) pmin(pmax(x, range[1]), range[2])
    )
}
