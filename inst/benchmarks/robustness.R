# The default recipe on data that differ from the benchmark's, and over seeds.

source("inst/benchmarks/common.R")

halve <- function(d) {
    n <- ncol(d$expr)
    if (n > 250) takeCells(d, withr::with_seed(2, sample(n, n %/% 2)))
}

thin <- function(d) {
    if (!d$unit %in% c("UMI", "counts")) return(NULL)
    d$expr@x <- round(d$expr@x)
    d$expr <- thinCounts(d$expr, min(0.3, 5000 / median(colSums(d$expr))), 2)
    takeCells(d, colSums(d$expr) > 0)
}

leadOverUmap <- function(d) {
    if (is.null(d)) return(NULL)
    d <- withReference(d)
    peer <- withr::with_seed(1, suppressMessages(peerMap(d$expr, "umap", 1)))
    ours <- calculateVASC(d$expr, seed = 1, n_threads = 1)
    scoreMap(ours, d) - scoreMap(peer, d)
}

invisible(peerMap(loadSet("yan")$expr))
leads <- sapply(list(half_the_cells = halve, thinned = thin), function(change) {
    rows <- rowsOver(
        BENCHMARK_SETS, function(n) leadOverUmap(change(loadSet(n)))
    )
    c(sets = nrow(rows), colMeans(rows))
})
showTable("Mean lead over UMAP", t(leads))

seeds <- rowsOver(named(BENCHMARK_SETS), function(name) {
    d <- withReference(loadSet(name))
    # vasc() stops on a collapsed fit, and so would this script.
    runs <- vasc(d$expr, n_runs = 20, seed = 1, n_threads = 1)$runs
    nmi <- vapply(runs$embeddings, function(map) scoreMap(map, d)[["nmi"]], 0)
    c(
        mean_nmi = mean(nmi), lowest = min(nmi), sd = sd(nmi),
        disagreement = mean(runs$disagreement)
    )
})
showTable("Twenty seeds", rbind(seeds, mean = colMeans(seeds)), digits = 4)
