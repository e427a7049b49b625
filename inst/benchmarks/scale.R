# Time, memory and a type of 0.1%, at 100,000 and 1,000,000 simulated cells, on
# two threads, and the subtypes of a simulated atlas. Arguments keep it to
# `files`, `memory` or `atlas`.

source("inst/benchmarks/common.R")
source(benchmarkFile("simulated.R"))

# Purity among 30 neighbours, of at most 100 rare cells and 2,000 of all.
quality <- function(map, latent, label) {
    some <- function(cells, n) head(withFixedSeed(sample(cells)), n)
    rare <- some(which(label == RARE), 100)
    in_latent <- if (is.null(latent)) NA else purity(latent, label, rare, 30)
    c(
        map_purity = purity(map, label, some(seq_along(label), 2000), 30),
        rare_in_map = purity(map, label, rare, 30),
        rare_in_latent = in_latent
    )
}

# So that the peak is this call's, and no call finds another's leavings.
inNewProcess <- function(fun, ...) {
    callr::r(function(fun, ...) {
        source("inst/benchmarks/common.R")
        source(benchmarkFile("simulated.R"))
        loadNamespace("rhdf5")
        fun(...)
    }, list(fun, ...))
}

readOnce <- function(path) {
    system.time({
        source <- vasc:::asSource(path, n_threads = 2)
        for (cells in vasc:::blockRanges(source, NULL)) source$read(cells)
    })[["elapsed"]]
}

# From the file to groups and their markers, with cells dealt to 100 batches.
fitFile <- function(path, label, quality) {
    batch <- withFixedSeed(sample(100, length(label), TRUE))
    elapsed <- function(call) system.time(call, gcFirst = FALSE)[["elapsed"]]
    fitting <- elapsed(run <- timeStages(
        vasc(path, batch = batch, seed = 1, n_threads = 2)
    ))
    fit <- run$value
    later <- c(
        groups = elapsed(groups <- findGroups(fit, n_threads = 2)),
        markers = elapsed(rankGenes(fit, path, by = groups, n_threads = 2))
    )
    list(
        seconds = fitting + sum(later), peak_mb = memoryOf("VmHWM"),
        stages = c(run$seconds, later),
        quality = quality(fit$embedding, fit$latent, label)
    )
}

if (length(wanted("files")) > 0) {
    runs <- lapply(c(`100,000` = 1e5, `1,000,000` = 1e6), function(n) {
        read <- inNewProcess(readOnce, fileOf(n))
        c(inNewProcess(fitFile, fileOf(n), labelsOf(n), quality), read = read)
    })
    showTable("From a file to markers", t(sapply(runs, function(run) {
        with(run, c(
            seconds = seconds, one_read = read, reads = seconds / read,
            peak_mb = round(peak_mb), quality
        ))
    })))
    showTable("Seconds by stage", t(sapply(runs, `[[`, "stages")), 1)
}

if (length(wanted("memory")) > 0) {
    order <- withFixedSeed(sample(1e5))
    x <- readExpression(fileOf(1e5))[, order]
    label <- labelsOf(1e5)[order]
    invisible(list(vasc(x[, 1:500]), peerMap(x[, 1:500])))
    ours <- timeCall(fit <- vasc(x, seed = 1, n_threads = 2))
    theirs <- timeCall(peer <- withFixedSeed(peerMap(x)))
    showTable("100,000 shuffled cells in memory", rbind(
        vasc = c(ours, quality(fit$embedding, fit$latent, label)),
        umap = c(theirs, quality(peer, NULL, label)),
        times_as_fast = c(theirs / ours, NA, NA, NA)
    ))
    showTable("The simulated cells", cbind(
        genes = nrow(x), detected_per_cell = length(x@x) / ncol(x)
    ), 0)
}

if (length(wanted("atlas")) > 0) {
    source(benchmarkFile("score_atlas.R"))
    d <- cached("simulated-atlas", simulatedAtlas())
    batch <- d$cells$batch
    ours <- timeCall(
        fit <- vasc(d$expr, batch = batch, seed = 1, n_threads = 2)
    )
    theirs <- timeCall(peer <- peerLatent(d$expr, "seurat", batch))
    describe <- function(z) c(dimensions = ncol(z), scoreAtlas(z, d))
    showTable("A simulated atlas of 120 subtypes from 100 donors", rbind(
        vasc = c(ours, describe(fit$latent)),
        harmony = c(theirs, describe(peer)),
        times_as_fast = c(theirs / ours, NA, NA, NA)
    ))
}
