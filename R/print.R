#' Describe a fit
#'
#' Says what was fitted, and what to call next.
#'
#' @param x A fit from [vasc()].
#' @param ... Not used.
#' @return `x`, invisibly.
#' @examples
#' sim <- simulateCells(n_batches = 2)
#' vasc(sim$counts, batch = sim$cells$batch)
#' @export
print.vasc <- function(x, ...) {
    given <- x
    x <- openFit(x, "x")
    writeLines(strwrap(exdent = 2, c(
        describeMap(x), describeInput(x), describeRemoved(x),
        describeTraining(x)
    )))
    steps <- nextSteps(x)
    writeLines(c("", "Next:", paste(" ", format(names(steps)), "", steps)))
    invisible(given)
}

counted <- function(n, noun) {
    paste(withCommas(n), if (n == 1) noun else paste0(noun, "s"))
}

hasOwnLatent <- function(fit) !mapIsCodes(fit$model)

describeMap <- function(fit) {
    paste0(
        "VASC map of ", counted(nrow(fit$embedding), "cell"), " in ",
        counted(ncol(fit$embedding), "dimension"), if (hasOwnLatent(fit)) {
            paste(", drawn from a latent space of", ncol(fit$latent))
        }, "."
    )
}

describeInput <- function(fit) {
    trained <- countTrainedCells(fit$model)
    learned <- paste0(
        "Learned from ", counted(sum(modelledRows(fit$model)), "gene"),
        if (trained < nrow(fit$embedding)) {
            paste(" in a sample of", counted(trained, "cell"))
        }, "."
    )
    c(learned, describeLogged(modelScale(fit$model)))
}

describeRemoved <- function(fit) {
    factors <- modelFactors(fit$model)
    several <- varyingLevels(factors)
    c(
        vapply(names(several), function(name) {
            paste0(
                "Batches: ", listSome(several[[name]]), ".",
                describeMerging(fit$batches[fit$batches$variable == name, ])
            )
        }, ""),
        if (length(factors$covariates) > 0) {
            paste0("Covariates removed: ", listSome(factors$covariates), ".")
        }
    )
}

# An older model has no measurements.
describeMerging <- function(batches) {
    if (is.null(batches)) return("")
    mixing <- vapply(
        batches[c("before", "after")], stats::weighted.mean, 0, batches$cells
    )
    paste0(
        sprintf(" Their mixing went from %.2f to %.2f", mixing[1], mixing[2]),
        if (!is.null(whyApart(batches))) ", and some stay apart", "."
    )
}

describeTraining <- function(fit) {
    c(
        paste0(
            "Trained for ", counted(nrow(fit$history), "epoch"),
            if (fit$stopped == "converged") ", until the loss stopped falling",
            sprintf(" (recipe \"%s\", seed %.0f).", fit$recipe, fit$seed)
        ),
        if (!is.null(fit$runs)) {
            sprintf(
                "The most typical of %d runs; the median cell moves by %.2g.",
                length(fit$runs$seeds), stats::median(fit$runs$movement)
            )
        }
    )
}

nextSteps <- function(fit) {
    c(
        "plot(fit, colour_by = labels)" = "draw the map, by labels or genes",
        "fit$embedding" = "the map's coordinates",
        "fit$latent" = if (hasOwnLatent(fit)) "the space to cluster cells in",
        "rankGenes(fit, x)" = "find the genes that follow the map",
        "predict(fit, newdata)" = "place new cells on the map"
    )
}
