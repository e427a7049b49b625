#' Plot the loss through training
#'
#' Draws the loss by epoch, and beside it each part that the fit used. The parts
#' sum to the loss. Each has its own axis, as their sizes differ widely.
#'
#' @param fit A fit from [vasc()].
#' @return A ggplot.
#' @examples
#' sim <- simulateCells()
#' plotHistory(vasc(sim$counts))
#' @export
plotHistory <- function(fit) {
    fit <- openFit(fit)
    parts <- fit$history[names(fit$history) != "epoch"]
    used <- vapply(parts, function(part) any(part != 0), NA)
    parts <- parts[names(parts) == "loss" | used]
    curves <- data.frame(epoch = fit$history$epoch, utils::stack(parts))
    curve <- if (nrow(parts) > 1) ggplot2::geom_line else ggplot2::geom_point
    ggplot2::ggplot(curves, ggplot2::aes(.data$epoch, .data$values)) +
        curve(colour = PALETTE[1]) +
        ggplot2::facet_wrap(
            "ind", scales = "free", labeller = ggplot2::as_labeller(lossTitles)
        ) +
        ggplot2::labs(x = "Epoch", y = "Loss") +
        paperTheme()
}

lossTitles <- function(parts) {
    known <- c(loss = "Total", kl = "KL divergence", l1 = "L1 penalty")
    unname(ifelse(
        parts %in% names(known), known[parts], tools::toTitleCase(parts)
    ))
}
