# Labels for a query beside Seurat's anchors, and the finding of unseen types.
# speed.R has the times.

source("inst/benchmarks/common.R")

# A row for each seed and query cell of a type that the reference has.
labelled <- inParallel(mappingTasks(), function(task) {
    truth <- task$query$label
    seurat <- seuratLabels(task) == truth
    do.call(rbind, lapply(SEEDS, function(seed) {
        found <- transferLabels(
            fitOf(task$reference, seed), task$query$train, task$reference$label,
            n_threads = 1
        )
        nearest <- as.character(found$nearest) == truth
        cbind(
            label = nearest & !is.na(found$label), nearest, seurat,
            unlabelled = is.na(found$label), confidence = found$confidence
        )[truth %in% task$reference$label, ]
    }))
})
if (length(labelled) > 0) {
    table <- withMean(t(sapply(labelled, colMeans)))
    showTable("Known cells with the right label, by query", cbind(
        table[, 1:4], label_lead = table[, "label"] - table[, "seurat"],
        nearest_lead = table[, "nearest"] - table[, "seurat"]
    ))
    labelled$all <- do.call(rbind, labelled)
    showTable("Share right, by confidence", t(sapply(labelled, function(x) {
        sapply(c(about_0.7 = 0.7, about_0.9 = 0.9), function(level) {
            mean(x[abs(x[, "confidence"] - level) < 0.05, "nearest"])
        })
    })))
}

detection <- function(score, flagged, unseen) {
    c(
        auroc = (mean(rank(score)[unseen]) - (sum(unseen) + 1) / 2) /
            sum(!unseen),
        unseen_flagged = mean(flagged[unseen]),
        known_flagged = mean(flagged[!unseen])
    )
}

# The query is all cells of the type, and 30% of the others.
leaveOut <- function(type, d) {
    old <- trainingCells(d, 1) & d$label != type
    new <- d$train[, !old]
    unseen <- d$label[!old] == type
    fit <- vasc(d$train[, old], seed = 1, n_threads = 1)
    found <- transferLabels(fit, new, d$label[old], n_threads = 1)
    alone <- predict(fit, new, type = "novelty", n_threads = 1)
    limit <- formals(transferLabels)$max_novelty
    rbind(
        `transferLabels()` = detection(
            found$novelty, is.na(found$label), unseen
        ),
        `predict()` = detection(alone, alone > limit, unseen)
    )
}

sets <- wanted(c("baron_mouse1", "cellbench_celseq2_5cl", "pbmc3k"))
tables <- do.call(c, lapply(sets, function(name) {
    d <- if (name == "pbmc3k") bloodSet(name) else wholeSet(name)
    inParallel(named(names(which(table(d$label) >= 30))), leaveOut, d)
}))
for (door in c("transferLabels()", "predict()")) {
    showTable(
        paste("A type left out, by", door),
        withMean(do.call(rbind, lapply(tables, function(x) x[door, ])))
    )
}
