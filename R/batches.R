# Batches that a fitted model has not seen.

# Adds the cells' `design`. Each batch that the model has not seen gets a shift
# of its own, as a level of one more variable.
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
    view$unseen <- lapply(unname(groups), alignBatch, view, source, resources)
    level <- rep(NO_LEVEL, n)
    level[unlist(groups)] <- rep(seq_along(groups), lengths(groups))
    view$design$batches <- cbind(view$design$batches, level)
    shifts <- lapply(view$unseen, `[[`, "shift")
    view$engine <- withShifts(view$engine, shifts)
    view
}

# By some of its `cells`, whose places among them are `sampled`.
alignBatch <- function(cells, view, source, resources) {
    sampled <- spreadSample(length(cells), SKETCH$pilot)
    parts <- readSample(cells[sampled], source, view$reading, resources)
    given <- newCells(
        lapply(parts, `[[`, "block"), view$reading, view$design, cells[sampled]
    )
    c(
        list(cells = cells, sampled = sampled),
        cpp_align(view$engine, given, resources$n_threads)
    )
}
