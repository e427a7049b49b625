# The whole default call beside the peers' pipelines, on two threads. Run it on
# a quiet machine. `net` leaves out garbage collection.

source("inst/benchmarks/common.R")

# The quicker of some runs.
seconds <- function(call, runs = 2) {
    times <- replicate(runs, suppressMessages(timeCall(call())))
    times[, which.min(times["elapsed", ])]
}

compareTimes <- function(ours, theirs) {
    c(vasc = ours, peer = theirs, times_as_fast = theirs / ours)
}

showTimes <- function(title, rows) {
    if (length(rows) == 0) return(invisible())
    table <- do.call(rbind, rows)
    showTable(
        title, rbind(table, `geometric mean` = apply(table, 2, geometricMean))
    )
}

ourFit <- function(d, x = d$train) {
    vasc(x, batch = d$batch, seed = 1, n_threads = 2)
}

# The pipeline of peerMap(), with harmony after its PCA.
harmonyMap <- function(d) {
    logs <- scuttle::normalizeCounts(d$train)
    genes <- scran::getTopHVGs(scran::modelGeneVar(logs), n = 2000)
    pcs <- suppressWarnings(scater::calculatePCA(
        logs, ncomponents = 30, subset_row = genes,
        BSPARAM = BiocSingular::IrlbaParam()
    ))
    utils::capture.output(
        pcs <- harmony::RunHarmony(pcs, factor(d$batch), verbose = FALSE)
    )
    uwot::umap(pcs, n_threads = 2, n_sgd_threads = 2)
}

# The first set is run once untimed, which loads each side's packages.
raceMaps <- function(names, peer, runs) {
    sets <- lapply(wanted(names), wholeSet)
    for (d in utils::head(sets, 1)) list(ourFit(d), suppressMessages(peer(d)))
    lapply(sets, function(d) {
        compareTimes(
            seconds(function() ourFit(d), runs),
            seconds(function() peer(d), runs)
        )
    })
}

# Products only: three for each layer, but two for the encoder's first.
trainingGigaflops <- function(fit, n_genes) {
    with(fit$settings, {
        later <- (encoder + n_pcs) * 2 * n_latent + n_latent * decoder +
            (decoder + n_latent) * min(sampled_genes, n_genes)
        cells <- nrow(fit$history) * epoch_steps *
            min(batch_size, nrow(fit$latent))
        cells * (4 * n_pcs * encoder + 6 * later) / 1e9
    })
}

invisible(ourFit(wholeSet("yan")))
staged <- lapply(wanted(BENCHMARK_SETS), function(name) {
    d <- wholeSet(name)
    run <- timeStages(ourFit(d))
    work <- trainingGigaflops(run$value, nrow(d$train))
    list(seconds = run$seconds, gflops = work / run$seconds[["training"]])
})
stages <- do.call(rbind, lapply(staged, `[[`, "seconds"))
showTable("Milliseconds by stage", withMean(1000 * stages), 0)

showTable("Dense against sparse: elapsed seconds", do.call(rbind, lapply(
    wanted(c("darmanis", "pbmc3k")), function(name) {
        d <- wholeSet(name)
        inputs <- list(sparse = d$train, dense = as.matrix(d$train))
        times <- vapply(inputs, function(x) {
            seconds(function() ourFit(d, x), 5)[["elapsed"]]
        }, 0)
        c(times, ratio = times[["dense"]] / times[["sparse"]])
    }
)))

showTimes(
    "Seconds beside peerMap()",
    raceMaps(BENCHMARK_SETS, function(d) peerMap(d$train), 2)
)
showTimes(
    "Seconds with batches, beside that pipeline with harmony",
    raceMaps(BATCH_SETS[c(3, 1, 2, 4)], harmonyMap, 1)
)

# Neither side's work on the reference is timed, nor Seurat's normalisation.
tasks <- mappingTasks()
tasks <- tasks[!duplicated(sub("_[^_]*$", "", names(tasks)))]
showTimes("Seconds for transferLabels(), beside Seurat's anchors", lapply(
    tasks, function(task) {
        fit <- fitOf(task$reference)
        labels <- task$reference$label
        reference <- seuratReference(task$reference)
        query <- normalisedSeurat(task$query)
        compareTimes(
            seconds(function() {
                transferLabels(fit, task$query$train, labels, n_threads = 2)
            }, 1),
            seconds(function() seuratTransfer(reference, labels, query), 1)
        )
    }
))

sgemm <- sgemmRate()
gflops <- vapply(staged, `[[`, 0, "gflops")
showTable(
    with(sgemm, sprintf("Beside sgemm: %.0f GFLOPS, %s", gflops, kernel)),
    withMean(cbind(gflops, share = gflops / sgemm$gflops)), 2
)
