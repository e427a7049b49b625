#' Give new cells the training cells' labels
#'
#' Lets the nearest labelled training cells vote on each new cell. A cell gets
#' no label if it is of a type that the reference lacks, or if the training
#' cells around it are unlabelled.
#'
#' Any model takes any query, be it a whole sample, one sorted type or twenty
#' cells. The query is cut into small groups of like cells. Each group is
#' matched to the training cells gene by gene, once the effect of its lab is
#' taken off, and voters count more the nearer they are and the better their
#' kind matches. A group is novel if its strongest markers are not those of its
#' best match, by more than a lab of this size would explain, or if its whole
#' profile is unlike that match's. So a cell's result may depend on the others:
#' pass a whole sample, not pieces of it. Genes and values are matched as in
#' [predict.vasc()].
#'
#' An unseen type that shares its strongest markers with a known one may pass
#' for it, and more so from a very different protocol. Its novelty is usually
#' still the highest in the query. A type with only a few cells in the query is
#' often missed, and genes that the reference does not express are no evidence.
#' Within one lab, some cells of a known type that differs between donors may
#' get `NA`; `nearest` still labels them. Models of the paper recipe, and those
#' that version 0.99.0 saved, compare no genes and find fewer unseen types.
#'
#' @param fit A fit from [vasc()].
#' @param newdata Cells in any form that [vasc()] takes.
#' @param labels `NULL` for the labels that were given to [vasc()], or a vector
#'   or factor with a label for each cell of the fit, matched by name where it
#'   has names. For a fit from [getVASC()] it may name a column. Cells labelled
#'   `NA` or `NaN` do not vote, and a few labelled cells of a type are enough.
#'   Numbers that are not all whole, such as a pseudo-time, are averaged.
#' @param k Whole number: how many cells vote. More gives smoother confidences.
#' @param max_novelty Number: cells with a higher novelty get the label `NA`.
#'   `Inf` labels all cells.
#' @param batch `NULL` for one new batch, or each new cell's batch, in any form
#'   that [vasc()] takes. Each is judged by itself. New ones are aligned, and
#'   the model's own get their fitted correction.
#' @param covariates For a model with covariates: those of the new cells, or
#'   `NULL` to take them for average.
#' @param probabilities `TRUE` or `FALSE`: whether to add every label's share of
#'   the vote.
#' @inheritParams predict.vasc
#'
#' @return A data frame with a row for each new cell:
#' * `label`: a factor, or a number where numbers are transferred.
#' * `nearest`: the same, but never `NA`.
#' * `confidence`: the winner's share of the vote, lowered by novelty. It is
#'   halved at a novelty of 3, and is 0 among unlabelled cells. For numbers, the
#'   share is one less the voters' variance over that of all labelled cells.
#' * `novelty`: that of the cell's group. It is 0 for a perfect match, and above
#'   3 is novel.
#' * `probabilities`, if asked for: a matrix of cells by labels, whose rows sum
#'   to 1. It holds for a cell that is of a known type.
#' @examples
#' sim <- simulateCells(seed = 1)
#' type <- sim$cells$label
#' fit <- vasc(sim$counts[, 1:200], labels = type[1:200], seed = 1)
#' new <- transferLabels(fit, sim$counts[, 201:300], probabilities = TRUE)
#' table(new$label, type[201:300], useNA = "ifany")
#' head(new$probabilities)
#' @export
transferLabels <- function(fit, newdata, labels = NULL, k = 10,
                           max_novelty = 3, batch = NULL, transposed = FALSE,
                           logged = NA, n_threads = NULL, BPPARAM = NULL,
                           block_size = NULL, ..., covariates = NULL,
                           probabilities = FALSE) {
    fit <- openFit(fit)
    model <- fit$model
    labels <- labelsToTransfer(labels, fit)
    checkCount(k, max = 1000)
    if (!identical(max_novelty, Inf)) checkNumber(max_novelty)
    checkFlag(probabilities)
    checkThat(
        !probabilities || is.factor(labels), "probabilities",
        "FALSE for labels that are transferred as numbers"
    )
    resources <- newResources(n_threads, BPPARAM, block_size)
    source <- modelSource(
        model, newdata, transposed, ..., n_threads = resources$n_threads
    )
    told <- tellOf(newdata, source, batch, covariates)
    if (is.null(batch)) told$batch <- oneUnseenBatch(model, source$dim[2])
    query <- placeQuery(
        model, source, told, logged, !judgesGroups(model), resources
    )
    batches <- unname(split(seq_len(source$dim[2]), joinVariables(told$batch)))
    votes <- judgeBatches(
        query, batches, model, resources, votersOf(model, labels, k),
        probabilities
    )
    back <- order(as.integer(unlist(batches)))
    found <- reportVotes(votes, back, labels, max_novelty)
    if (!anyDuplicated(source$cells)) rownames(found) <- source$cells
    if (probabilities) {
        none <- matrix(0, 0, nlevels(labels))
        shares <- rbind(none, collect(votes, "shares", rbind))
        dimnames(shares) <- list(source$cells[order(back)], levels(labels))
        found$probabilities <- shares[back, , drop = FALSE]
    }
    found
}

# A factor, or numbers that are not all whole.
labelsToTransfer <- function(labels, fit) {
    if (is.null(labels)) {
        labels <- keptLabels(fit$model)
        checkThat(
            !is.null(labels), "labels",
            "given, since the model was not fitted with `labels`"
        )
    } else {
        given <- matchFitCells(labels, fit, "labels")
        labels <- asLabelValues(given)
        # A level without cells stays one, so that tables line up.
        if (is.factor(given)) {
            labels <- factor(labels, setdiff(levels(given), c(NA, "NaN")))
        }
    }
    checkThat(
        !all(is.na(labels)), "labels", "a vector or a factor that is not all NA"
    )
    checkNotBulk(labels)
    labels
}

# With one column for each label, a fit cannot tell a type's markers from noise.
checkNotBulk <- function(labels) {
    alone <- is.factor(labels) && !anyNA(labels) && !anyDuplicated(labels)
    if (!alone || length(labels) >= 100) return(invisible())
    fail(
        "The reference has one column for each label, as bulk profiles do. ",
        "That is too few to learn the labels from: fit it on single cells."
    )
}

# Under a name that the model has neither for a variable nor for a level.
oneUnseenBatch <- function(model, n_cells) {
    levels <- modelFactors(model)$levels
    taken <- c(names(levels), unlist(levels))
    name <- utils::tail(make.unique(c(taken, "query")), 1)
    list2DF(stats::setNames(list(factor(rep(name, n_cells))), name))
}

# The labelled training cells vote. Where the fit has more cells, some of those
# join them, so that a label with few cells does not lose them to the sketch.
votersOf <- function(model, labels, k) {
    trained <- trainedCells(model)
    kind <- if (is.factor(labels)) as.integer(labels) else 1L + 0L * labels
    sketched <- which(!is.na(labels[trained]))
    share <- length(trained) / sum(!is.na(labels))
    others <- lapply(split(seq_along(labels), kind), function(cells) {
        rest <- cells[!cells %in% trained]
        wanted <- max(k, ceiling(share * length(cells))) -
            (length(cells) - length(rest))
        rest[spreadSample(length(rest), max(wanted, 0))]
    })
    others <- unlist(others, use.names = FALSE)
    cells <- c(trained[sketched], others)
    list(
        trained = sketched, codes = codePoints(model, others),
        label = as.integer(kind[cells]), n_labels = max(nlevels(labels), 1),
        value = if (is.factor(labels)) numeric() else labels[cells], k = k
    )
}

# `votes` has a part for each batch, and `back` is their cells' order.
reportVotes <- function(votes, back, labels, max_novelty) {
    column <- function(name) as.numeric(collect(votes, name))[back]
    nearest <- if (is.factor(labels)) {
        factor(
            levels(labels)[column("winner")], levels(labels),
            ordered = is.ordered(labels)
        )
    } else {
        column("value")
    }
    withheld <- column("novelty") > max_novelty | column("unlabelled")
    data.frame(
        label = replace(nearest, withheld, NA), nearest = nearest,
        confidence = column("confidence"), novelty = column("novelty")
    )
}
