# Chooses the cells to train on. Beyond `max_cells` it keeps a sketch, in which
# cells from thinly peopled regions are the likelier to be drawn.

SKETCH <- list(
    pilot = 5000, n_pcs = 50, most_weight = 50, per_type = 50, per_batch = 200
)

# One checked pass over the data. Returns the blocks to train on, which cells
# they are, and the survey of all cells.
gatherCells <- function(source, chosen, logged, batches, max_cells, resources) {
    reading <- newReading(roleOf(chosen))
    checkCellsFit(source, min(source$dim[2], max_cells))
    plan <- if (source$dim[2] > max_cells) {
        planSketch(source, reading, logged, batches, max_cells, resources)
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
    if (fitsInMemory(bytes * n_cells * source$dim[1])) return(invisible())
    some <- sampleCells(source)
    checkMemory(
        bytes * n_cells * length(some@x) / ncol(some),
        paste("Training on", withCommas(n_cells), "cells"),
        "Lower `max_cells` in vascControl()."
    )
}

keepFromBlock <- function(cells, source, reading, plan, n_threads) {
    part <- readChecked(cells, source, reading, n_threads)
    if (is.null(plan)) return(c(part, list(kept = cells)))
    scores <- cpp_project(
        plan$components, list(part$block), plan$reading, n_threads
    )
    chance <- plan$rate * rarity(plan, reach(plan, scores, n_threads))
    keep <- cpp_cell_draws(cells, 1) < pmax(chance, plan$floor[cells])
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
    groups <- inBlocks(cells, source, resources)
    lapply(groups, readChecked, source, reading, resources$n_threads)
}

inBlocks <- function(cells, source, resources) {
    size <- length(blockRanges(source, resources$block_size)[[1]])
    unname(split(cells, (seq_along(cells) - 1L) %/% size))
}

# Learns from a pilot sample how crowded each region is.
planSketch <- function(source, reading, logged, batches, max_cells, resources) {
    n <- source$dim[2]
    n_threads <- resources$n_threads
    cells <- spreadSample(n, SKETCH$pilot)
    parts <- readSample(cells, source, reading, resources)
    blocks <- lapply(parts, `[[`, "block")
    survey <- mergeSurveys(parts)
    reading$logged <- decideLogged(logged, source, survey)$logged
    if (!reading$logged) reading$depth <- mean(survey$total)

    # Cells that shape the axes look rarer than others, so some are held out.
    held <- seq_along(cells) %% 4 == 0
    components <- cpp_components(
        keepCells(blocks, !held), reading, SKETCH$n_pcs, n_threads
    )
    scores <- cpp_project(components, blocks, reading, n_threads)
    plan <- list(
        reading = reading, components = components,
        pilot = scores[!held, , drop = FALSE],
        # Far enough to leave a type that a plain sample would nearly miss.
        k = ceiling(sum(!held) * min(0.05, SKETCH$per_type / max_cells))
    )
    usual <- reach(plan, scores[held, , drop = FALSE], n_threads)
    plan$usual <- max(stats::median(usual), 1e-6)
    plan$rate <- rateFor(rarity(plan, usual), max_cells / n)
    plan$floor <- numeric(n)
    for (variable in seq_len(ncol(batches))) {
        sizes <- tabulate(batches[, variable])
        least <- min(SKETCH$per_batch, max(30, max_cells / length(sizes) / 2))
        plan$floor <- pmax(plan$floor, least / sizes[batches[, variable]])
    }
    plan
}

# `keep` runs over the cells of all the blocks.
keepCells <- function(blocks, keep) {
    sizes <- vapply(blocks, function(block) length(block$cells), 0)
    Map(
        function(block, own) list(x = block$x, cells = block$cells[own]),
        blocks, split(keep, rep(factor(seq_along(blocks)), sizes))
    )
}

# The distance to the k-th nearest pilot cell.
reach <- function(plan, scores, n_threads) {
    cpp_nearest(plan$pilot, scores, plan$k, n_threads)$distance[, plan$k]
}

rarity <- function(plan, reach) {
    pmin(pmax(reach / plan$usual, 1)^4, SKETCH$most_weight)
}

# The factor that turns weights into chances, at most 1, with the given mean.
rateFor <- function(weight, share) {
    excess <- function(rate) mean(pmin(1, rate * weight)) - share
    stats::uniroot(excess, c(0, 1), tol = 1e-4 * share)$root
}
