#' Give new cells the training cells' labels
#'
#' Places new cells on the map and lets the nearest training cells vote, the
#' nearer ones counting more. A cell that is unlike all training cells gets no
#' label, wherever it lands.
#'
#' @param fit A fit from [vasc()].
#' @param newdata Cells in any form that [vasc()] takes.
#' @param labels A vector or factor with a label for each cell of the fit,
#'   matched by name where it has names. Cells labelled `NA` do not vote.
#' @param k Whole number: how many cells vote. More gives smoother confidences,
#'   and outvotes small groups.
#' @param max_novelty Number: cells with a higher novelty get the label `NA`.
#'   `Inf` labels all cells.
#' @inheritParams predict.vasc
#'
#' @return A data frame with a row for each new cell: `label`, `nearest` (the
#'   vote's winner, whatever the novelty), `confidence` and `novelty`. The
#'   confidence is the winner's share of the vote, lowered by novelty: it is
#'   halved at a novelty of 3.
#' @examples
#' sim <- simulateCells(seed = 1)
#' fit <- vasc(sim$counts[, 1:200], seed = 1)
#' new <- transferLabels(fit, sim$counts[, 201:300], sim$cells$label[1:200])
#' table(new$label, sim$cells$label[201:300], useNA = "ifany")
#' @export
transferLabels <- function(fit, newdata, labels, k = 10, max_novelty = 3,
                           batch = NULL, transposed = FALSE, logged = NA,
                           n_threads = NULL, BPPARAM = NULL, block_size = NULL,
                           ...) {
    checkFit(fit)
    labels <- matchFitCells(labels, fit, "labels")
    checkThat(
        is.atomic(labels) && NCOL(labels) == 1 && !all(is.na(labels)), "labels",
        "a vector or a factor that is not all NA"
    )
    checkCount(k, max = 1000)
    if (!identical(max_novelty, Inf)) checkNumber(max_novelty)
    resources <- newResources(n_threads, BPPARAM, block_size)
    source <- modelSource(
        fit$model, newdata, transposed, ..., n_threads = resources$n_threads
    )
    batch <- joinBatch(asBatch(batch, newdata, source))
    placed <- placeCells(fit$model, source, batch, logged, TRUE, resources)

    labels <- as.factor(labels)
    voters <- chooseVoters(labels)
    near <- cpp_nearest(
        fit$embedding[voters, , drop = FALSE], placed$embedding, k,
        resources$n_threads
    )
    vote <- countVotes(
        array(as.integer(labels)[voters][near$index], dim(near$index))
    )
    nearest <- factor(
        levels(labels)[vote$winner], levels(labels),
        ordered = is.ordered(labels)
    )
    novelty <- unname(placed$novelty)
    data.frame(
        label = replace(nearest, novelty > max_novelty, NA), nearest = nearest,
        confidence = vote$share * stats::plogis(2 * (3 - novelty)),
        novelty = novelty,
        row.names = if (!anyDuplicated(source$cells)) source$cells
    )
}

# Thinning only the crowded labels bounds the search and keeps every rare one.
chooseVoters <- function(labels, most = 5000) {
    groups <- split(seq_along(labels), labels)
    kept <- lapply(groups, function(own) own[spreadSample(length(own), most)])
    sort(unlist(kept, use.names = FALSE))
}

# `votes` is cells x voters, nearest first.
countVotes <- function(votes) {
    weight <- 1 / sqrt(seq_len(ncol(votes)))
    support <- apply(votes, 2, function(v) (votes == v) %*% weight)
    support <- matrix(support, nrow(votes))
    best <- cbind(seq_len(nrow(votes)), max.col(support, "first"))
    list(winner = votes[best], share = support[best] / sum(weight))
}
