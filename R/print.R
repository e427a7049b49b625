#' @rdname vasc
#' @export
print.vasc <- function(x, ...) {
    checkFit(x, "x")
    model <- x$model
    last <- x$history[nrow(x$history), ]
    writeLines(c(
        sprintf(
            "VASC map of %s cells in %d dimensions (recipe \"%s\", seed %.0f)",
            withCommas(nrow(x$embedding)), ncol(x$embedding), x$recipe, x$seed
        ),
        sprintf(
            "Trained on %s cells and %s genes. %s",
            withCommas(length(model$trained)), withCommas(sum(model$role >= 0)),
            describeLogged(model$scale)
        ),
        sprintf(
            "Stopped after %d epochs at a loss of %.1f: %s.", last$epoch,
            last$loss, switch(x$stopped,
                converged = "the loss had stopped falling", "the last epoch"
            )
        ),
        if (length(model$batches) > 1) {
            paste("Batches merged:", listSome(model$batches))
        },
        if (!is.null(x$runs)) {
            sprintf(
                "The most typical of %d runs; the median cell moves by %.2g.",
                length(x$runs$seeds), stats::median(x$runs$movement)
            )
        }
    ))
    invisible(x)
}
