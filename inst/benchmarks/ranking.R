# rankGenes() beside cor(method = "spearman"), which is given a dense matrix.

source("inst/benchmarks/common.R")
x <- loadSet("pbmc3k")$expr
fit <- vasc(x, seed = 1)
dense <- t(as.matrix(x))
invisible(rankGenes(fit, x))
ours <- timeCall(ranking <- rankGenes(fit, x, n_threads = 2))[["net"]]
theirs <- timeCall(
    rho <- cor(dense, fit$embedding, method = "spearman")
)[["net"]]
showTable("pbmc3k", data.frame(
    vasc_seconds = ours, cor_seconds = theirs, times_as_fast = theirs / ours,
    largest_difference = format(max(abs(rho - ranking[2:3]), na.rm = TRUE))
))
