# The steps of vasc() on either side of training: from a source to a job for the
# engine, and from the engine's results to a fit.

loadJob <- function(job, source, subset_row, logged, design, resources) {
    announceStage("reading")
    checkOrientation(source)
    chosen <- chooseRows(source, subset_row)
    checkMemory(
        trainingBytes(job$settings, sum(chosen)) * (3 + job$n_runs) / 4 +
            placedBytes(job$settings, source$dim[2]),
        "This fit", "Use fewer genes, narrower layers or fewer runs."
    )
    batch <- combinedBatch(design$batches)
    source <- inOneUnit(source, batch, logged)
    found <- gatherCells(
        source, chosen, logged, design$batches, job$settings$max_cells,
        resources
    )
    survey <- found$survey
    if (!isFALSE(job$control$check_droplets)) checkFiltered(source, survey)
    checkNoEmptyCells(survey, source, "x", "subset_row")
    recipe <- RECIPES[[job$settings$recipe]]
    scale <- recipe$rescale(
        describeScale(logged, source, survey), source, survey, job$settings
    )
    reportScale(scale, source, job$verbose)
    kept <- chosen & (survey$expressed | recipe$keeps_silent_genes)
    own <- designOf(design, found$cells)
    # Views would send workers the whole matrix once for each block.
    shipped <- !is.null(resources$BPPARAM) &&
        (job$n_runs > 1 || job$device == "cuda")
    role <- roleOf(kept, chosen)
    job <- c(job, list(
        blocks = lapply(found$blocks, if (shipped) compactBlock else identity),
        cells = found$cells, scale = scale, design = own,
        reading = readingAt(role, scale), unlogged = source$bases,
        signature = list(
            role, found$cells, survey$fingerprint[found$cells], scale$logged,
            c(own$batches, own$covariates, own$labels)
        )
    ))
    withGeneLists(job, batch[found$cells], source, resources$n_threads)
}

# One number for each combination of levels, or NULL. Where there are too many,
# the variable with the most levels stands for all.
combinedBatch <- function(batches) {
    if (ncol(batches) == 0) return(NULL)
    joined <- joinVariables(as.data.frame(batches))
    if (max(joined) <= LIMITS$batches) return(joined)
    batches[, which.max(apply(batches, 2, max))]
}

# Adds the rows' `shares`, and tells the engine what each batch did not measure.
withGeneLists <- function(job, batch, source, n_threads) {
    lists <- describeGeneLists(job$blocks, job$reading, batch, n_threads)
    partial <- seq_along(job$reading$role) %in% lists$partial
    job$shares <- rowShares(
        job$blocks, withoutShare(job$reading, partial, 0), lists, n_threads
    )
    if (is.null(lists)) return(job)
    message(
        withCommas(sum(partial)), " genes, such as ",
        listSome(nameOr(source$genes, order(-job$shares * partial)[1:3])),
        ", are zero in every cell of some batch, and were taken as not ",
        "measured there. Cells are compared on the other genes."
    )
    job$scale$partial <- lists$partial
    job$reading <- withoutShare(job$reading, partial, sum(job$shares[partial]))
    job$reading$gene_lists <- list(
        of_cell = lists$of_cell,
        measured = lists$measured[job$reading$role >= 0, , drop = FALSE] + 0
    )
    job
}

# The map and the codes, in blocks and then joined, and the latent space.
placedBytes <- function(settings, n_cells) {
    2 * n_cells * (16 * settings$ncomponents + 8 * sum(settings$n_latent))
}

chooseRows <- function(source, subset_row) {
    n <- source$dim[1]
    chosen <- rep(is.null(subset_row), n)
    if (!is.null(subset_row)) {
        chosen[locateRows(subset_row, source, "subset_row")] <- TRUE
    }
    if (sum(chosen) < LIMITS$min_genes || source$dim[2] < LIMITS$min_cells) {
        fail(
            "A map needs at least ", LIMITS$min_genes, " genes and ",
            LIMITS$min_cells, " cells, not ", sum(chosen), " and ",
            source$dim[2], "."
        )
    }
    chosen
}

assembleFit <- function(results, job, source, factors, design, resources) {
    apart <- disagreements(lapply(results, function(x) x$placed$embedding))
    chosen <- mostTypical(apart)
    result <- results[[chosen]]
    job$reading$gene_lists <- NULL
    rows <- list(
        genes = source$genes, role = job$reading$role, share = job$shares
    )
    source <- withoutLogs(source, job$unlogged)
    placed <- placeAllCells(results, chosen, job, source, design, resources)
    announceStage("finishing")
    maps <- lapply(placed, `[[`, "embedding")
    model <- newModel(
        result$engine, rows, job$scale, source$origin, factors,
        list(codes = placed[[chosen]]$codes, design = design), job$cells
    )
    structure(class = "vasc", list(
        embedding = maps[[chosen]], latent = placed[[chosen]]$latent,
        history = result$history, stopped = result$stopped,
        snapshots = lapply(result$snapshots, nameAxes, source$cells[job$cells]),
        runs = describeRuns(maps, collect(results, "seed"), apart),
        recipe = job$settings$recipe, settings = job$settings,
        seed = result$seed, logged = job$scale$logged, model = model
    ))
}

# Training places only the cells that it saw. One pass serves all the runs.
placeAllCells <- function(results, chosen, job, source, design, resources) {
    placed <- lapply(results, `[[`, "placed")
    n <- source$dim[2]
    if (length(job$cells) == n) {
        return(lapply(placed, function(x) joinPlaced(list(x), source$cells)))
    }
    announceStage("placing")
    # The largest result is filled in place, so that it is never held twice.
    axes <- colnames(joinPlaced(placed[chosen], NULL)$latent)
    latent <- matrix(0, n, length(axes), dimnames = list(source$cells, axes))
    keep <- function(block, cells) {
        latent[cells, ] <<- block[[chosen]]$latent
        block[[chosen]]$latent <- NULL
        block
    }
    blocks <- overBlocks(
        source, placeForRuns, resources, design = design, chosen = chosen,
        engines = lapply(results, `[[`, "engine"), reading = job$reading,
        keep = keep
    )
    placed <- lapply(seq_along(results), function(run) {
        joinPlaced(lapply(blocks, `[[`, run), source$cells)
    })
    codes <- joinCodes(lapply(blocks, function(block) block[[chosen]]$codes))
    placed[[chosen]][c("latent", "codes")] <- list(latent, codes)
    placed
}

placeForRuns <- function(cells, source, engines, chosen, reading, design,
                         n_threads) {
    given <- newCells(list(source$read(cells)), reading, design, cells)
    lapply(seq_along(engines), function(run) {
        placed <- cpp_place(engines[[run]], given, NULL, n_threads)
        if (run == chosen) placed else placed["embedding"]
    })
}
