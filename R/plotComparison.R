#' Show what a condition changed
#'
#' `plot()` draws a volcano plot for each group, with the strongest genes named,
#' or each group's share of every sample. `print()` counts the discoveries.
#'
#' @param x The result of [compareConditions()].
#' @param what `"genes"` or `"abundance"`.
#' @param fdr A number: the false discovery rate up to which a change counts.
#' @param n_labels A whole number: how many genes to name in each panel.
#' @param ... Not used.
#' @return `plot()` returns a ggplot, and `print()` returns `x` invisibly.
#' @examples
#' if (requireNamespace("edgeR", quietly = TRUE)) {
#'     sim <- simulateCells(600, seed = 1)
#'     sample <- rep(1:6, each = 100)
#'     result <- compareConditions(
#'         sim$counts, sample > 3, sample, groups = sim$cells$label
#'     )
#'     plot(result, "abundance")
#' }
#' @export
plot.vasc_comparison <- function(x, what = c("genes", "abundance"), fdr = 0.05,
                                 n_labels = 8, ...) {
    what <- checkChoice(what, c("genes", "abundance"))
    checkNumber(fdr, 0, 1)
    checkCount(n_labels, min = 0)
    if (nrow(x[[what]]) == 0) {
        fail("There is nothing to draw: `", what, "` has no tests.")
    }
    if (what == "genes") plotVolcanoes(x, fdr, n_labels) else plotShares(x, fdr)
}

plotVolcanoes <- function(x, fdr, n_labels) {
    genes <- x$genes[order(x$genes$p_value), ]
    genes$height <- -log10(pmax(genes$p_value, .Machine$double.xmin))
    genes$way <- changeOf(genes, fdr)
    found <- genes[genes$way != "none", ]
    place <- data.table::rowid(found$group, found$condition)
    named <- found[place <= n_labels, ]
    several <- nlevels(genes$condition) > 1
    ggplot2::ggplot(genes[rev(seq_len(nrow(genes))), ], ggplot2::aes(
        .data$log2_fold_change, .data$height
    )) +
        ggplot2::geom_point(ggplot2::aes(colour = .data$way), size = 0.6) +
        ggrepel::geom_text_repel(
            ggplot2::aes(label = .data$gene), named, size = 2.6, seed = 1,
            fontface = "italic", segment.size = 0.2, max.overlaps = Inf
        ) +
        ggplot2::scale_colour_manual(
            paste("FDR", fdr), breaks = c("up", "down"),
            values = c(up = PALETTE[4], down = PALETTE[1], none = GREY),
            guide = ggplot2::guide_legend(override.aes = list(size = 2.5))
        ) +
        ggplot2::facet_wrap(
            c("group", if (several) "condition"), scales = "free_y"
        ) +
        ggplot2::labs(
            x = paste(
                "log2 fold change,", if (!several) levels(genes$condition),
                "against", x$reference
            ),
            y = "-log10 p-value", caption = describeUntested(x)
        ) +
        paperTheme()
}

changeOf <- function(table, fdr) {
    way <- ifelse(table$log2_fold_change > 0, "up", "down")
    factor(replace(way, !(table$fdr <= fdr), "none"), c("up", "down", "none"))
}

plotShares <- function(x, fdr) {
    cells <- x$cells[!is.na(x$cells$share), ]
    found <- x$abundance[changeOf(x$abundance, fdr) != "none", ]
    found$condition <- factor(found$condition, levels(cells$condition))
    ggplot2::ggplot(cells, ggplot2::aes(.data$condition, 100 * .data$share)) +
        ggplot2::geom_point(
            ggplot2::aes(colour = .data$condition), show.legend = FALSE,
            position = ggplot2::position_jitter(0.15, 0, seed = 1)
        ) +
        ggplot2::geom_text(
            ggplot2::aes(y = Inf, label = sprintf("FDR %.2g", .data$fdr)),
            found, vjust = 1.4, size = 2.8
        ) +
        ggplot2::scale_colour_manual(
            values = rep_len(PALETTE, nlevels(cells$condition))
        ) +
        ggplot2::scale_y_continuous(
            limits = c(0, NA), expand = ggplot2::expansion(c(0.05, 0.2))
        ) +
        ggplot2::facet_wrap("group", scales = "free_y") +
        ggplot2::labs(x = NULL, y = "Share of the sample's cells (%)") +
        paperTheme()
}

describeUntested <- function(x) {
    if (nrow(x$untested) == 0) return(NULL)
    paste0("Genes not tested in: ", listSome(unique(x$untested$group)), ".")
}

#' @rdname plot.vasc_comparison
#' @export
print.vasc_comparison <- function(x, fdr = 0.05, ...) {
    checkNumber(fdr, 0, 1)
    writeLines(strwrap(paste0(
        counted(length(unique(x$cells$sample)), "sample"),
        if (x$paired) ", paired by donor,", " against ", listSome(x$reference),
        ". Changes at an FDR of ", fdr, ":"
    )))
    count <- function(table, rows = TRUE) {
        as.data.frame(table(table[rows, c("group", "condition")]))
    }
    counts <- stats::setNames(count(x$genes), c("group", "condition", "genes"))
    for (way in c("up", "down")) {
        counts[[way]] <- count(x$genes, changeOf(x$genes, fdr) == way)$Freq
    }
    counts[counts$genes == 0, c("up", "down")] <- NA
    if (nrow(x$abundance) > 0) {
        counts$share <- c(tapply(
            sub("none", "", changeOf(x$abundance, fdr)),
            x$abundance[c("group", "condition")], identity
        ))
    }
    print(counts, row.names = FALSE)
    writeLines(c(
        describeUntested(x), "See $genes, $abundance, $untested and plot()."
    ))
    invisible(x)
}
