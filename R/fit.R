# The steps of vasc() on either side of training: from a source to a job for the
# engine, and from the engine's results to a fit.

loadJob <- function(job, source, subset_row, logged, batch, resources) {
    announceStage("reading")
    checkOrientation(source)
    chosen <- chooseRows(source, subset_row)
    checkMemory(
        trainingBytes(job$settings, sum(chosen)) * (3 + job$n_runs) / 4,
        "This network", "Use fewer genes, narrower layers or fewer runs."
    )
    found <- gatherCells(
        source, chosen, logged, batch, job$settings$max_cells, resources
    )
    survey <- found$survey
    checkFiltered(source, survey)
    checkNoEmptyCells(survey, source, "x", "subset_row")
    fast <- job$recipe == "fast"
    scale <- describeScale(logged, source, survey, fast)
    reportScale(scale, source, job$verbose)
    role <- roleOf(chosen & (survey$expressed | !fast), chosen)
    # Views would send workers the whole matrix once for each block.
    shipped <- job$n_runs > 1 && !is.null(resources$BPPARAM)
    c(job, list(
        blocks = lapply(found$blocks, if (shipped) compactBlock else identity),
        cells = found$cells, scale = scale,
        reading = newReading(role, scale$logged, scale$depth),
        batch = batch[found$cells],
        signature = list(
            role, found$cells, survey$print[found$cells], scale$logged,
            as.integer(batch[found$cells])
        )
    ))
}

chooseRows <- function(source, subset_row) {
    n <- source$dim[1]
    chosen <- rep(is.null(subset_row), n)
    if (!is.null(subset_row)) {
        rows <- locateGenes(
            subset_row, source$genes, n, "subset_row", source$cells
        )
        chosen[rows] <- TRUE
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

assembleFit <- function(results, job, source, batch, resources) {
    results <- mapAllCells(results, job, source, batch, resources)
    runs <- if (length(results) > 1) {
        compareRuns(
            lapply(results, `[[`, "embedding"), collect(results, "seed")
        )
    }
    result <- results[[c(runs$chosen, 1)[1]]]
    history <- stats::setNames(as.data.frame(result$history), LOSS_PARTS)
    model <- list(
        engine = result$model, genes = source$genes, role = job$reading$role,
        scale = job$scale, assay = source$origin, batches = levels(batch),
        batch = as.integer(batch), trained = job$cells, scores = result$scores,
        peak = as.vector(result$peak),
        novelty = calibrateNovelty(result$usual, result$thinned)
    )
    structure(class = "vasc", list(
        embedding = result$embedding,
        history = data.frame(
            epoch = seq_len(nrow(history)), loss = rowSums(history), history
        ),
        stopped = result$stopped,
        snapshots = lapply(result$snapshots, nameMap, source$cells[job$cells]),
        runs = runs, recipe = job$recipe, settings = job$settings,
        seed = result$seed, logged = job$scale$logged, model = seal(model)
    ))
}

# Training maps only the cells that it saw. One pass serves all the runs.
mapAllCells <- function(results, job, source, batch, resources) {
    sketched <- length(job$cells) < source$dim[2]
    if (sketched) {
        announceStage("mapping")
        blocks <- overBlocks(
            source, embedBlock, resources,
            engines = lapply(results, `[[`, "model"), reading = job$reading,
            batch = as.integer(batch)
        )
    }
    Map(function(result, run) {
        if (sketched) {
            parts <- lapply(blocks, `[[`, run)
            result$embedding <- collect(parts, "embedding", rbind)
            result$peak <- collect(parts, "peak")
        }
        result$embedding <- nameMap(result$embedding, source$cells)
        result
    }, results, seq_along(results))
}

embedBlock <- function(cells, source, engines, reading, batch, n_threads) {
    blocks <- list(source$read(cells))
    batch <- batchOf(batch, cells)
    lapply(engines, cpp_embed, blocks, reading, batch, n_threads)
}

# The engine takes one factor.
joinBatch <- function(batch) {
    if (is.null(batch)) return(NULL)
    joined <- do.call(paste, c(unname(batch), sep = ":"))
    factor(joined, unique(joined))
}

batchOf <- function(batch, cells) if (length(batch) > 0) batch[cells] else batch

nameMap <- function(map, cells) {
    dimnames(map) <- list(cells, paste0("VASC", seq_len(ncol(map))))
    map
}
