#' Give new cells the training cells' labels
#'
#' Places new cells in the latent space and lets the nearest labelled training
#' cells vote, the nearer ones counting more. A cell gets no label if it is
#' unlike all training cells, or if those around it are unlabelled.
#'
#' Any model takes any query. The query is taken for one data set from another
#' lab, and is aligned to the training cells as far as their shared types give
#' evidence for, so a cell's result may depend on the others. Pass a whole
#' sample, not pieces of it. Genes and values are matched as in
#' [predict.vasc()].
#'
#' @param fit A fit from [vasc()].
#' @param newdata Cells in any form that [vasc()] takes.
#' @param labels A vector or factor with a label for each cell of the fit,
#'   matched by name where it has names. Cells labelled `NA` do not vote.
#' @param k Whole number: how many cells vote. More gives smoother confidences,
#'   and outvotes small groups.
#' @param max_novelty Number: cells with a higher novelty get the label `NA`.
#'   `Inf` labels all cells.
#' @param batch `NULL` for one new batch, or each new cell's batch, in any form
#'   that [vasc()] takes. Each new one is aligned by itself, and the model's own
#'   get their fitted correction.
#' @param covariates For a model with covariates: those of the new cells, or
#'   `NULL` to take them for average.
#' @inheritParams predict.vasc
#'
#' @return A data frame with a row for each new cell: `label`, `nearest` (the
#'   vote's winner, which is never `NA`), `confidence` and `novelty`. The
#'   confidence is the winner's share of the vote, lowered by novelty: it is
#'   halved at a novelty of 3, and is 0 among unlabelled cells.
#' @examples
#' sim <- simulateCells(seed = 1)
#' fit <- vasc(sim$counts[, 1:200], seed = 1)
#' new <- transferLabels(fit, sim$counts[, 201:300], sim$cells$label[1:200])
#' table(new$label, sim$cells$label[201:300], useNA = "ifany")
#' @export
transferLabels <- function(fit, newdata, labels, k = 10, max_novelty = 3,
                           batch = NULL, transposed = FALSE, logged = NA,
                           n_threads = NULL, BPPARAM = NULL, block_size = NULL,
                           ..., covariates = NULL) {
    fit <- openFit(fit)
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
    told <- tellOf(newdata, source, batch, covariates)
    if (is.null(batch)) told$batch <- oneUnseenBatch(fit$model, source$dim[2])
    placed <- placeCells(fit$model, source, told, logged, TRUE, resources)

    labels <- as.factor(labels)
    vote <- voteOn(placed$latent, fit$latent, labels, k, resources$n_threads)
    nearest <- factor(
        levels(labels)[vote$winner], levels(labels),
        ordered = is.ordered(labels)
    )
    novelty <- unname(placed$novelty)
    data.frame(
        label = replace(nearest, novelty > max_novelty | vote$unlabelled, NA),
        nearest = nearest,
        confidence = confidenceOf(vote$share, novelty) * !vote$unlabelled,
        novelty = novelty,
        row.names = if (!anyDuplicated(source$cells)) source$cells
    )
}

# Under a name that the model has neither for a variable nor for a level.
oneUnseenBatch <- function(model, n_cells) {
    levels <- modelFactors(model)$levels
    taken <- c(names(levels), unlist(levels))
    name <- utils::tail(make.unique(c(taken, "query")), 1)
    list2DF(stats::setNames(list(factor(rep(name, n_cells))), name))
}

# The `winner` among the nearest labelled cells, its `share` of the vote, and
# whether the cells around are `unlabelled`.
voteOn <- function(cells, known, labels, k, n_threads) {
    voters <- which(!is.na(labels))
    labelled <- known[voters, , drop = FALSE]
    near <- cpp_nearest(labelled, cells, k, n_threads)$index
    vote <- countVotes(array(as.integer(labels)[voters][near], dim(near)))
    vote$unlabelled <- logical(nrow(cells))
    if (length(voters) < length(labels)) {
        # Labels spread evenly would give ten voters among so many cells.
        share <- length(voters) / length(labels)
        reach <- min(ceiling(10 / share), 1000)
        near <- cpp_nearest(known, cells, reach, n_threads)$index
        found <- rowMeans(array(!is.na(labels)[near], dim(near)))
        vote$unlabelled <- found < share / 3 - 1 / reach
    }
    vote
}

# `votes` is cells x voters, nearest first.
countVotes <- function(votes) {
    weight <- 1 / sqrt(seq_len(ncol(votes)))
    support <- Matrix::sparseMatrix(
        c(votes), c(row(votes)), x = rep(weight, each = nrow(votes)),
        dims = c(max(votes, 1), nrow(votes))
    )
    cell <- rep(seq_len(nrow(votes)), diff(support@p))
    best <- order(cell, -support@x)[support@p[seq_len(nrow(votes))] + 1]
    list(winner = support@i[best] + 1L, share = support@x[best] / sum(weight))
}

confidenceOf <- function(share, novelty) {
    share * stats::plogis(6 * (3 - novelty))
}
