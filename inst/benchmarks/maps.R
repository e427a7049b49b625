# The map, over three seeds, beside UMAP's, and the pseudo-time.

source("inst/benchmarks/common.R")
UMAPS <- c("umap", "seurat_umap")

scoreAll <- function(d, peers) {
    ours <- meanOf(SEEDS, function(s) allMapScores(fitOf(d, s)$embedding, d))
    room <- c(
        meanOf(SEEDS, function(s) scoreRoom(fitOf(d, s)$embedding)),
        vapply(peers, function(peer) scoreRoom(peerMapOf(d, peer)), 0)
    )
    scores <- rbind(vasc = ours, t(sapply(peers, peerMapScores, d = d)))
    # k-means rewards a map that crushes its large groups.
    cbind(scores[, !colnames(scores) %in% c("nmi", "ari")], room)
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
    scoreAll(heldOutSet(name), UMAPS)
})
showLeads("MODEL_SETS", tables, "umap")
aside <- names(tables) %in% SET_ASIDE
showLeads("MODEL_SETS, tuned on", tables[!aside], "umap")
showLeads("MODEL_SETS, set aside", tables[aside], "umap")
showTable("Strays", scoreBySet(tables, "strays"), 4)
continuous <- tables[names(tables) %in% CONTINUOUS_SETS]
showTable("Gaps in continuous sets", scoreBySet(continuous, "gap"))

tables <- inParallel(wanted(rev(BENCHMARK_SETS)), function(name) {
    scoreAll(wholeSet(name), "umap")
})
showLeads("BENCHMARK_SETS", tables, "umap")

source(benchmarkFile("embryo_checks.R"))
showTable("The embryo", rowsOver(wanted("petropoulos"), function(name) {
    study <- embryoData(file.path(DATA_DIR, "E-MTAB-3929"))
    t(sapply(SEEDS, function(seed) {
        order <- withr::with_seed(seed, sample(ncol(study$counts)))
        fit <- vasc(study$counts[, order], seed = seed, n_threads = 1)
        map <- fit$embedding[colnames(study$counts), ]
        ranks <- markerRanks(map, fit, study$counts)
        c(seed = seed, scoreEmbryo(map, study$cells), last_marker = max(ranks))
    }))
}))

showTable("Pseudo-time", rowsOver(wanted(names(ORDER_TASKS)), function(name) {
    d <- ORDER_TASKS[[name]]()
    meanOf(SEEDS, function(seed) {
        fit <- vasc(d$expr, seed = seed, n_threads = 1)
        c(order = scoreOrder(inferTime(fit, d$root, n_threads = 1), d))
    })
}) |> withMean())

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
