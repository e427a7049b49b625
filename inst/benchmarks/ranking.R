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

# Markers beside presto, which is given the normalised values too.
showTable("Markers", do.call(rbind, lapply(
    named(c("baron_mouse1", "pbmc3k", "chen_snare_cortex")), function(name) {
        d <- wholeSet(name)
        fit <- fitOf(d)
        shares <- d$train
        shares@x <- shares@x / rep(colSums(shares), diff(shares@p))
        ours <- function() rankGenes(fit, d$train, by = d$label, n_threads = 2)
        theirs <- function() presto::wilcoxauc(shares, d$label, nthreads = 2)
        both <- merge(
            ours(), theirs(), by.x = c("group", "gene"),
            by.y = c("group", "feature")
        )
        seconds <- vapply(c(ours, theirs), function(call) {
            stats::median(replicate(3, timeCall(call())[["net"]]))
        }, 0)
        data.frame(
            vasc_seconds = seconds[1], presto_seconds = seconds[2],
            times_as_fast = seconds[2] / seconds[1],
            largest_difference = format(max(abs(both$auroc - both$auc)))
        )
    }
)))
