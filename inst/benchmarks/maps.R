# The default recipe beside UMAP and t-SNE: scores and time, over three seeds.

source("inst/benchmarks/common.R")
METHODS <- list(
    vasc = function(d) vasc(d$expr, n_threads = 2)$embedding,
    umap = function(d) peerMap(d$expr, "umap"),
    tsne = function(d) peerMap(d$expr, "tsne"),
    umap_all_genes = function(d) uwot::umap(d$reference, n_threads = 2)
)

sets <- lapply(named(BENCHMARK_SETS), function(n) withReference(loadSet(n)))
for (method in METHODS) method(sets$yan)
runs <- expand.grid(
    method = names(METHODS), seed = 1:3, set = BENCHMARK_SETS,
    stringsAsFactors = FALSE
)
maps <- vector("list", nrow(runs))
for (i in seq_len(nrow(runs))) {
    d <- sets[[runs$set[i]]]
    draw <- function() {
        withr::with_seed(runs$seed[i], METHODS[[runs$method[i]]](d))
    }
    runs$net[i] <- if (runs$method[i] %in% c("vasc", "umap")) {
        suppressMessages(timeCall(maps[[i]] <- draw()))[["net"]]
    } else {
        maps[[i]] <- suppressMessages(draw())
        NA
    }
}
stages <- t(sapply(sets, function(d) {
    timeStages(vasc(d$expr, seed = 1, n_threads = 2))$seconds
}))
runs <- cbind(runs, rowsOver(seq_along(maps), function(i) {
    scoreMap(maps[[i]], sets[[runs$set[i]]])
}))

bySet <- function(method, columns = SCORES, fun = mean) {
    own <- runs[runs$method == method, ]
    table <- aggregate(own[columns], own["set"], fun)
    `rownames<-`(as.matrix(table[-1]), table$set)[BENCHMARK_SETS, ]
}
means <- t(sapply(names(METHODS), function(m) colMeans(bySet(m))))
lead <- means["vasc", ] - means["umap", ]
showTable("Means over the twelve sets", rbind(means, lead_over_umap = lead))

seconds <- sapply(c("vasc", "umap"), bySet, "net", median)
faster <- seconds[, "umap"] / seconds[, "vasc"]
showTable("Lead over UMAP, and seconds", data.frame(
    cells = sapply(sets, function(d) ncol(d$expr)),
    bySet("vasc") - bySet("umap"),
    seconds, times_as_fast = round(faster, 1)
))
showTable("Lead over t-SNE", bySet("vasc") - bySet("tsne"))
cat("\nGeometric mean speed-up:", round(geometricMean(faster), 2), "\n")
cat("Mean SD of NMI between seeds:", mean(bySet("vasc", "nmi", sd)), "\n")
showTable(
    "Per cent of the time", t(100 * colMeans(stages / rowSums(stages))), 0
)

measured <- read.csv(file.path(SHARED, "bench", "measured.csv"))
scvi <- measured[measured$method == "scvi", ]
showTable(paste("Means over", toString(scvi$set)), rbind(
    vasc = colMeans(bySet("vasc")[scvi$set, ]), scvi = colMeans(scvi[SCORES])
))
