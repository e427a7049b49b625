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

invisible(list(ourFit(wholeSet("yan")), loadNamespace("SingleR")))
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
anchors <- function(d) {
    peerAnchors(list(expr = d$train, cells = d$cells, unit = "UMI"))
}
showTimes(
    "Seconds with batches, beside peerAnchors()",
    raceMaps(BATCH_SETS[c(3, 1)], anchors, 1)
)

# The reference's fit is timed apart, since it serves any number of queries.
tasks <- wanted(c("heart_to_umis", "baron_to_seg", "blood_to_kang"))
showTable("Net seconds to label a query", do.call(rbind, lapply(
    tasks, function(name) {
        task <- TRANSFER_TASKS[[name]]()
        net <- function(call, runs = 1) seconds(call, runs)[["net"]]
        reference <- list(train = task$x, batch = task$batch)
        fit <- ourFit(reference)
        ours <- net(function() {
            transferLabels(fit, task$y, task$label, n_threads = 2)
        }, 2)
        peers <- vapply(c("singler", "seurat"), function(method) {
            net(function() peerLabels(task, method))
        }, 0)
        c(
            fit = net(function() ourFit(reference)), vasc = ours, peers,
            times_as_fast = peers / ours
        )
    }
)))

sgemm <- sgemmRate()
gflops <- vapply(staged, `[[`, 0, "gflops")
showTable(
    with(sgemm, sprintf("Beside sgemm: %.0f GFLOPS, %s", gflops, kernel)),
    withMean(cbind(gflops, share = gflops / sgemm$gflops)), 2
)
