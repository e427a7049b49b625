# An empty droplet holds a few molecules of all cells together. It lies between
# the types and fits the decoder only too well, so novelty's measures miss it.
# Its molecules are likelier under the pool than under its nearest cell.

# Only cells with a wider gap than those nearby, and a low misfit, are tested.
# Some of the pool is mixed into a cell's profile, since real cells have it too.
AMBIENT <- list(least_gap = 0.2, most_misfit = 0.6, mixed_in = 0.05)

# What the test needs of a model of counts, for a source's `rows`.
ambientReference <- function(model, rows) {
    readout <- countReadout(model)
    if (is.null(readout)) return(NULL)
    used <- which(modelledRows(model)[rows])
    pool <- modelShares(model)[rows[used]] + 0.01 / length(used)
    c(trainedCells(model), list(
        rows = used, pool = pool / sum(pool), log_base = readout$log_base
    ))
}

# The evidence for the pool in standard deviations, or -Inf where there is none.
scoreAmbient <- function(cells, placed, engine, reference, n_threads) {
    own <- placed$measures$own
    scores <- rep(-Inf, nrow(own))
    suspects <- which(
        own[, 1] - placed$measures$nearby[, 1] > AMBIENT$least_gap &
            own[, 2] < AMBIENT$most_misfit
    )
    if (is.null(reference) || length(suspects) == 0) return(scores)
    near <- cpp_nearest(
        t(unpackFloats(reference$latent)),
        placed$latent[suspects, , drop = FALSE], 1, n_threads
    )$index
    logs <- cpp_decode(
        engine, lapply(reference$codes, floatColumns, c(near)),
        designOf(cells$design, suspects), cells$reading$role[reference$rows],
        FALSE, n_threads
    )
    block <- cells$blocks[[1]]
    x <- block$x[reference$rows, block$cells[suspects], drop = FALSE]
    gain <- gainOfPool(
        withoutLog(x, cells$reading$log_base),
        expm1(log(reference$log_base) * logs), reference$pool
    )
    scores[suspects[gain > 0]] <- sqrt(2 * gain[gain > 0])
    scores
}

# The log-likelihood ratio. A cell's smallest value is one molecule.
gainOfPool <- function(x, profiles, pool) {
    x <- Matrix::drop0(x)
    at <- cbind(x@i + 1L, rep(seq_len(ncol(x)), diff(x@p)))
    ratio <- profiles[at] / colSums(profiles)[at[, 2]] / pool[at[, 1]]
    molecules <- x@x / stats::ave(x@x, at[, 2], FUN = min)
    x@x <- -molecules * log(AMBIENT$mixed_in + (1 - AMBIENT$mixed_in) * ratio)
    Matrix::colSums(x)
}
