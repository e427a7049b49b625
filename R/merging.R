# Measures how far a fit's batches were merged, and tells the user.

# Below this mixing, a batch is said to stay apart.
LEAST_MIXING <- 0.2

# The table `fit$batches`, from the training cells.
measureMerging <- function(fit, results, job, batch, resources) {
    result <- results[[match(fit$seed, collect(results, "seed"))]]
    spaces <- list(before = result$unmerged, after = result$placed$latent)
    do.call(rbind, lapply(seq_along(batch), function(variable) {
        levels <- levels(batch[[variable]])
        first <- result$links[[variable]]
        mixing <- lapply(
            spaces, mixingOf, job$design$batches[, variable],
            resources$n_threads
        )
        data.frame(
            variable = names(batch)[variable], batch = levels,
            cells = tabulate(batch[[variable]]),
            set = match(first, unique(first)), mixing
        )
    }))
}

# For each batch, the share of its cells' neighbours that are from other
# batches, over the share of all cells that are. NA where it is the only one.
mixingOf <- function(space, batch, n_threads, k = 15, asked = 1000) {
    members <- split(seq_along(batch), batch)
    if (length(members) == 1) return(NA_real_)
    each <- max(30, asked %/% length(members))
    some <- unlist(lapply(members, function(cells) {
        cells[spreadSample(length(cells), each)]
    }))
    near <- cpp_nearest(space, space[some, , drop = FALSE], k + 1, n_threads)
    near <- near$index[, -1, drop = FALSE]
    other <- rowMeans(array(batch[near] != batch[some], dim(near)))
    expected <- (length(batch) - lengths(members)) / (length(batch) - 1)
    unname(pmin(1, tapply(other, batch[some], mean) / expected))
}

# One warning for each variable whose batches were not all merged.
warnIfApart <- function(batches, strength) {
    if (strength == 0) return(invisible())
    for (own in split(batches, factor(batches$variable))) {
        why <- whyApart(own)
        if (is.null(why)) next
        warning(
            why, " If they do hold the same types, give `labels` for some ",
            "cells of each, or raise `batch_strength` and check the markers. ",
            "See `fit$batches`.", call. = FALSE
        )
    }
}

# For the rows of one variable; NULL if all were merged.
whyApart <- function(batches) {
    apart <- which(batches$after < LEAST_MIXING)
    if (max(batches$set) > 1) {
        main <- which.max(tapply(batches$cells, batches$set, sum))
        paste0(
            "Batches were not merged: ",
            listSome(batches$batch[batches$set != main]), " and ",
            listSome(batches$batch[batches$set == main]), " lie far apart, ",
            "and their cells do not vary in the same ways, so they may be ",
            "different types, or from very different protocols."
        )
    } else if (length(apart) > 0) {
        paste0(
            "Batches were merged only in part: most cells of ",
            listSome(batches$batch[apart]), " have no counterpart in the ",
            "others, as when cells were sorted, and were left where they are."
        )
    }
}
