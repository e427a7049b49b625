# The map, over three seeds, beside UMAP's and t-SNE's.

source("inst/benchmarks/common.R")
UMAPS <- c("umap", "seurat_umap")

scoreAll <- function(d, peers) {
    ours <- meanOf(SEEDS, function(s) allMapScores(fitOf(d, s)$embedding, d))
    rbind(vasc = ours, t(sapply(peers, peerMapScores, d = d)))
}

# Leads are over the better of `peers`, score by score.
showLeads <- function(title, tables, peers) {
    if (length(tables) == 0) return(invisible())
    lead <- function(table) {
        scores <- table[, !colnames(table) %in% c("strays", "gap")]
        scores["vasc", ] - apply(scores[peers, , drop = FALSE], 2, max)
    }
    means <- meanOf(tables, identity)
    showTable(paste0(title, ": means"), means)
    showTable(
        paste0(title, ": lead over ", paste(peers, collapse = " or ")),
        rbind(t(sapply(tables, lead)), `of the means` = lead(means))
    )
}

tables <- inParallel(wanted(rev(MODEL_SETS)), function(name) {
    scoreAll(heldOutSet(name), names(MAP_PEERS))
})
showLeads("MODEL_SETS", tables, UMAPS)
showTable("Strays", scoreBySet(tables, "strays"), 4)
continuous <- tables[names(tables) %in% CONTINUOUS_SETS]
showTable("Gaps in continuous sets", scoreBySet(continuous, "gap"))

tables <- inParallel(wanted(rev(BENCHMARK_SETS)), function(name) {
    scoreAll(wholeSet(name), "umap")
})
showLeads("BENCHMARK_SETS", tables, "umap")

showTable("The embryo", rowsOver(wanted("petropoulos"), function(name) {
    d <- wholeSet(name)
    t(sapply(SEEDS, function(seed) {
        map <- fitOf(d, seed)$embedding
        rho <- cor(map, d$cells$pseudotime, method = "spearman")
        c(
            seed = seed, stage_vote = voteAccuracy(map, d$label),
            lineage_vote = voteAccuracy(map, d$cells$lineage),
            pseudotime = max(abs(rho))
        )
    }))
}))

table <- rowsOver(wanted(rev(BENCHMARK_SETS)), function(name) {
    d <- wholeSet(name)
    meanOf(SEEDS, function(seed) {
        old <- trainingCells(d, seed)
        fit <- vasc(d$train[, old], seed = seed, n_threads = 1)
        placed <- predict(fit, d$train[, !old], n_threads = 1)
        c(
            vasc = scoreProjection(
                fit$embedding, d$label[old], placed, d$label[!old]
            ),
            umap = peerProjectionScore(d, seed)
        )
    })
})
showTable(
    "Placing 30% of the cells on a map of the rest",
    withLead(withMean(table), "umap")
)
