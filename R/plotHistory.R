#' Plot the loss through training
#'
#' Draws the loss by epoch, and beside it each part that the recipe uses. The
#' parts sum to the loss. Each has its own axis, as their sizes differ widely.
#' The default recipe eases its fine neighbour term in, so its loss rises from
#' 10% to 40% of the way through training.
#'
#' @param fit A fit from [vasc()].
#' @return A ggplot.
#' @examples
#' sim <- simulateCells()
#' plotHistory(vasc(sim$counts))
#' @export
plotHistory <- function(fit) {
    checkFit(fit)
    titles <- c(
        loss = "Total", reconstruction = "Reconstruction", kl = "KL divergence",
        l1 = "L1 penalty", neighbour = "Neighbour", distance = "Distance",
        anchor = "Anchor"
    )
    parts <- fit$history[names(titles)]
    parts <- parts[names(parts) == "loss" | colSums(parts != 0) > 0]
    curves <- data.frame(epoch = fit$history$epoch, utils::stack(parts))
    curve <- if (nrow(parts) > 1) ggplot2::geom_line else ggplot2::geom_point
    ggplot2::ggplot(curves, ggplot2::aes(.data$epoch, .data$values)) +
        curve(colour = PALETTE[1]) +
        ggplot2::facet_wrap(
            "ind", scales = "free", labeller = ggplot2::as_labeller(titles)
        ) +
        ggplot2::labs(x = "Epoch", y = "Loss") +
        paperTheme()
}
