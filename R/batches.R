# Batches that a fitted model has not seen.

# Adds the cells' `design`. Each batch that the model has not seen gets an
# effect of its own, as a level of one more variable.
alignBatches <- function(view, factors, source, told, resources) {
    n <- source$dim[2]
    batch <- told$batch
    names(batch) <- nameLike(names(batch), names(factors$levels))
    view$own_design <- view$design <- designFor(
        factors, n, batch, pairCovariates(factors, told$covariates)
    )
    if (is.null(batch)) return(view)
    given <- names(factors$levels) %in% names(batch)
    unknown <- view$design$batches == NO_LEVEL
    several <- lengths(factors$levels) > 1
    unseen <- rowSums(unknown[, given | several, drop = FALSE]) > 0 |
        !all(names(batch) %in% names(factors$levels))
    groups <- split(which(unseen), joinVariables(batch)[unseen], drop = TRUE)
    view$unseen <- lapply(unname(groups), function(cells) list(cells = cells))
    added <- lapply(seq_along(groups), function(level) {
        fitNewBatch(groups[[level]], level, view, source, resources)
    })
    level <- valuesByCell(groups, n, NO_LEVEL)
    view$design$batches <- cbind(view$design$batches, level)
    view$engine$corrections$design <- c(
        view$engine$corrections$design, Filter(Negate(is.null), added)
    )
    view
}

# Of the training cells and of a new batch, this many are enough to match them.
MATCHED_CELLS <- 4000

fitNewBatch <- function(cells, level, view, source, resources) {
    cells <- cells[spreadSample(length(cells), MATCHED_CELLS)]
    parts <- readSample(cells, source, view$reading, resources)
    blocks <- lapply(parts, `[[`, "block")
    cpp_fit_new_batch(
        view$engine, newCells(blocks, view$reading, view$design, cells),
        spreadSample(view$engine$reference$dim[2], MATCHED_CELLS),
        ncol(view$design$batches), level - 1L, resources$n_threads
    )
}
