# Leaves out each type of 30 cells or more, and tells it from unseen cells of
# the known types. The peer is the distance to the training cells on UMAP's map.

source("inst/benchmarks/common.R")

auroc <- function(score, novel) {
    (mean(rank(score)[novel]) - (sum(novel) + 1) / 2) / sum(!novel)
}

leaveOut <- function(type, d) {
    old <- trainingCells(ncol(d$expr), 1) & d$cells$label != type
    new <- d$expr[, !old]
    novel <- d$cells$label[!old] == type
    fit <- vasc(d$expr[, old], seed = 1, n_threads = 1)
    scoreOf <- function(x) predict(fit, x, type = "novelty", n_threads = 1)
    score <- scoreOf(new)
    peer <- withr::with_seed(1, peerProjection(d$expr[, old], new))
    gap <- rowMeans(FNN::get.knnx(peer$old, peer$new, 5)$nn.dist)
    c(
        auroc = auroc(score, novel), umap_auroc = auroc(gap, novel),
        novel_flagged = mean(score[novel] > 3),
        known_flagged = mean(score[!novel] > 3),
        shift_at_quarter_depth = median(
            scoreOf(thinCounts(new[, !novel], 0.25)) - score[!novel]
        )
    )
}

sets <- named(c("baron_mouse1", "cellbench_celseq2_5cl"))
rows <- lapply(sets, function(name) {
    d <- loadSet(name)
    rowsOver(named(names(which(table(d$cells$label) >= 30))), function(type) {
        leaveOut(type, d)
    })
})
all <- do.call(rbind, rows)
showTable("By type", all)
showTable("Means", rbind(t(sapply(rows, colMeans)), all_types = colMeans(all)))
