# Chooses the cells to train on. Beyond `max_cells` it keeps a sketch, in which
# cells from thinly peopled regions are the likelier to be drawn.

SKETCH <- list(
    pilot = 4000, n_pcs = 50, most_weight = 50, per_type = 50, per_batch = 200
)

# One checked pass over the data. Returns the blocks to train on, which cells
# they are, and the survey of all cells.
gatherCells <- function(source, chosen, logged, batch, max_cells, resources) {
    reading <- newReading(roleOf(chosen))
    checkCellsFit(source, min(source$dim[2], max_cells))
    plan <- if (source$dim[2] > max_cells) {
        planSketch(source, reading, logged, batch, max_cells, resources)
    }
    parts <- overBlocks(
        source, keepFromBlock, resources, reading = reading, plan = plan
    )
    list(
        blocks = lapply(parts, `[[`, "block"), cells = collect(parts, "kept"),
        survey = mergeSurveys(parts)
    )
}

# Each value is held by R, and by the engine once by cell and once by gene.
checkCellsFit <- function(source, n_cells, bytes = 12 + 8 + 8) {
    if (bytes * n_cells * source$dim[1] < memoryLimit()) return(invisible())
    some <- sampleCells(source)
    checkMemory(
        bytes * n_cells * length(some@x) / ncol(some),
        paste("Training on", withCommas(n_cells), "cells"),
        "Lower `max_cells` in vascControl()."
    )
}

sampleCells <- function(source) {
    compactBlock(source$read(spreadSample(source$dim[2], 20)))$x
}

keepFromBlock <- function(cells, source, reading, plan, n_threads) {
    part <- readChecked(cells, source, reading, n_threads)
    if (is.null(plan)) return(c(part, list(kept = cells)))
    scores <- cpp_project(
        plan$components, list(part$block), plan$reading, n_threads
    )
    chance <- plan$rate * rarity(plan, scores, plan$k, n_threads)
    if (!is.null(plan$floor)) chance <- pmax(chance, plan$floor[cells])
    keep <- cpp_cell_draws(cells, 1) < chance
    part$block$cells <- part$block$cells[keep]
    if (ncol(part$block$x) == length(cells)) {
        part$block <- compactBlock(part$block)
    }
    c(part, list(kept = cells[keep]))
}

# One of every stretch of cells, so that their order on disk does not matter.
spreadSample <- function(n, size) {
    if (n <= size) return(seq_len(n))
    at <- seq_len(size)
    unique(as.integer(ceiling((at - cpp_cell_draws(at, 0)) * n / size)))
}

readSample <- function(cells, source, reading, resources) {
    size <- length(blockRanges(source, resources$block_size)[[1]])
    groups <- unname(split(cells, ceiling(seq_along(cells) / size)))
    lapply(groups, readChecked, source, reading, resources$n_threads)
}

# Learns from a pilot sample how crowded each region is.
planSketch <- function(source, reading, logged, batch, max_cells, resources) {
    n <- source$dim[2]
    n_threads <- resources$n_threads
    parts <- readSample(
        spreadSample(n, SKETCH$pilot), source, reading, resources
    )
    blocks <- lapply(parts, `[[`, "block")
    survey <- mergeSurveys(parts)
    reading$logged <- decideLogged(logged, source, survey)$logged
    if (!reading$logged) reading$depth <- mean(survey$total)
    components <- cpp_components(blocks, reading, SKETCH$n_pcs, n_threads)
    pilot <- cpp_project(components, blocks, reading, n_threads)
    plan <- list(reading = reading, components = components, pilot = pilot)
    # The search leaves a type that a plain sample would catch too few cells of.
    plan$k <- ceiling(nrow(pilot) * min(0.05, SKETCH$per_type / max_cells))
    # A pilot cell finds itself first.
    k <- plan$k + 1
    plan$usual <- stats::median(reach(pilot, pilot, k, n_threads))
    plan$rate <- rateFor(rarity(plan, pilot, k, n_threads), max_cells / n)
    if (!is.null(batch)) {
        least <- min(SKETCH$per_batch, max(30, max_cells / nlevels(batch) / 2))
        plan$floor <- least / tabulate(batch)[batch]
    }
    plan
}

reach <- function(pilot, scores, k, n_threads) {
    distance <- cpp_nearest(pilot, scores, k, n_threads)$distance
    distance[, ncol(distance)]
}

rarity <- function(plan, scores, k, n_threads) {
    ratio <- reach(plan$pilot, scores, k, n_threads) / max(plan$usual, 1e-6)
    pmin(pmax(ratio, 1)^4, SKETCH$most_weight)
}

# The factor that turns weights into chances, at most 1, with the given mean.
rateFor <- function(weight, share) {
    excess <- function(rate) mean(pmin(1, rate * weight)) - share
    stats::uniroot(excess, c(0, 1), tol = 1e-4 * share)$root
}
