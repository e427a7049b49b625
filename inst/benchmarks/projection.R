# Placing 30% of the cells on a map of the other 70%, beside UMAP's transform.

source("inst/benchmarks/common.R")

project <- function(d, seed) {
    old <- trainingCells(ncol(d$expr), seed)
    label <- d$cells$label
    new <- d$expr[, !old]
    fit <- vasc(d$expr[, old], seed = seed, n_threads = 2)
    time <- timeCall(placed <- predict(fit, new, n_threads = 2))
    peer <- withr::with_seed(seed, peerProjection(d$expr[, old], new))
    c(
        vasc = scoreProjection(fit$embedding, label[old], placed, label[!old]),
        umap = scoreProjection(peer$old, label[old], peer$new, label[!old]),
        vasc_seconds = time[["net"]], umap_seconds = peer$time[["net"]]
    )
}

invisible(project(loadSet("yan"), 1))
table <- t(sapply(BENCHMARK_SETS, function(name) {
    rowMeans(sapply(1:3, project, d = loadSet(name)))
}))
table <- cbind(table, times_as_fast = table[, 4] / table[, 3])
showTable(
    "Right labels, mean of three splits", rbind(table, mean = colMeans(table))
)
