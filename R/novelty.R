# The passes behind novelty and labels. Their maths is in src/labels/.

# The novelty of each cell of a `query`, as placeQuery() gives it. The cells of
# an unseen batch are judged together, and the others were judged alone.
noveltyOf <- function(query, model, resources) {
    novelty <- query$alone
    if (is.null(novelty)) novelty <- numeric(query$source$dim[2])
    batches <- lapply(query$view$unseen, `[[`, "cells")
    if (length(batches) > 0) {
        judged <- judgeBatches(query, batches, model, resources)
        novelty[unlist(batches)] <- collect(judged, "novelty")
    }
    stats::setNames(novelty, query$source$cells)
}

# Groups are compared with the decoder's shares of molecules. The published
# recipe and the oldest models decode none, so their cells are judged alone.
judgesGroups <- function(model) !is.null(countReadout(model))

# What cells that are judged alone are compared with, or NULL if none is.
usualGaps <- function(model, view, n_cells, n_threads) {
    grouped <- length(collect(view$unseen, "cells"))
    if (grouped == n_cells && judgesGroups(model)) return(NULL)
    cpp_usual_gaps(modelEngine(model), trainedSizes(model), n_threads)
}

# For the cells of each of the `batches`, their `novelty`, and with `voters`
# their votes. Groups are known only once all cells are placed, so a sample of
# each batch is read again.
judgeBatches <- function(query, batches, model, resources, voters = NULL,
                         all_shares = FALSE) {
    view <- query$view
    batchAt <- function(i) {
        cells <- batches[[i]]
        sampled <- spreadSample(length(cells), mostPooledCells(model))
        parts <- readSample(
            cells[sampled], query$source, view$reading, resources
        )
        list(
            latent = query$placed$latent[cells, , drop = FALSE],
            alone = if (!judgesGroups(model)) query$alone[cells],
            sampled = sampled, sample = newCells(
                lapply(parts, `[[`, "block"), view$reading, view$own_design,
                cells[sampled]
            )
        )
    }
    cpp_judge_batches(
        modelEngine(model), view$reading$role, batchAt, length(batches),
        voters, all_shares, resources$n_threads
    )
}
