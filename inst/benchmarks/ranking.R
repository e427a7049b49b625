# rankGenes() beside cor(method = "spearman"), which is given a dense matrix
# that is already normalised by depth.

source("inst/benchmarks/common.R")
d <- wholeSet("pbmc3k")
fit <- fitOf(d)
shares <- t(as.matrix(d$train)) / colSums(d$train)
invisible(rankGenes(fit, d$train))
ours <- timeCall(ranking <- rankGenes(fit, d$train, n_threads = 2))[["net"]]
theirs <- timeCall(
    rho <- suppressWarnings(cor(shares, fit$embedding, method = "spearman"))
)[["net"]]
showTable("pbmc3k", data.frame(
    vasc_seconds = ours, cor_seconds = theirs, times_as_fast = theirs / ours,
    largest_difference = format(max(abs(rho - ranking[2:3]), na.rm = TRUE))
))
