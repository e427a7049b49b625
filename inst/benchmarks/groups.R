# findGroups() at its defaults beside Seurat's clusters, on 10 components (its
# default) and on 30, after harmony where there are batches.

source("inst/benchmarks/common.R")
source(benchmarkFile("peer_groups.R"))

scores <- rowsOver(wanted(GROUP_SETS), function(name) {
    d <- groupSet(name)
    fit <- suppressMessages(
        vasc(d$expr, batch = d$batch, seed = 1, n_threads = 1)
    )
    found <- c(list(vasc = findGroups(fit, n_threads = 1)), seuratGroups(d))
    c(
        vapply(found, scoreGroups, 0, d$cells$label),
        groups = nlevels(found$vasc), types = nlevels(factor(d$cells$label))
    )
})
for (kind in c("without", "with")) {
    own <- (rownames(scores) %in% MODEL_SETS) == (kind == "without")
    table <- scores[own, , drop = FALSE]
    showTable(paste("ARI of the sets", kind, "batches"), withMean(table))
}

cloud <- function(n) {
    profile <- cbind(rowSums(wholeSet("pbmc3k")$train))
    x <- simulateCells(n, profiles = profile, seed = 1)$counts
    nlevels(findGroups(vasc(x, seed = 1, n_threads = 1), n_threads = 1))
}
if (length(commandArgs(trailingOnly = TRUE)) == 0) {
    sizes <- c(200, 2000, 20000)
    showTable("Groups among cells of one profile", data.frame(
        cells = sizes, groups = unlist(inParallel(sizes, cloud))
    ))
}
