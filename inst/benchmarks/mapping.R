# Labels for a query from another study, beside SingleR and Seurat, and the
# finding of unseen types. speed.R has the times.

source("inst/benchmarks/common.R")

peers <- utils::read.csv(benchmarkFile("measured_tasks.csv"))
peerScore <- function(task, method, score) {
    own <- peers$task == task & peers$method == method & peers$score == score
    peers$value[own][1]
}

# `sure` is the share of cells with a confidence above 0.9, unseen ones
# included, and `sure_right` the share of those that are right.
scoreTask <- function(name) {
    task <- TRANSFER_TASKS[[name]]()
    fit <- vasc(task$x, batch = task$batch, seed = 1, n_threads = 1)
    found <- transferLabels(fit, task$y, task$label, n_threads = 1)
    sure <- found$confidence > 0.9
    c(
        scoreTransfer(found, task), sure = mean(sure),
        sure_right = mean((as.character(found$nearest) == task$truth)[sure]),
        singler = peerScore(name, "singler", "right"),
        seurat = peerScore(name, "seurat", "right"),
        singler_flagged = peerScore(name, "singler", "flagged")
    )
}

tasks <- wanted(names(TRANSFER_TASKS))
if (length(tasks) > 0) {
    table <- rowsOver(tasks, scoreTask)
    aside <- rownames(table) %in% SET_ASIDE
    meanOver <- function(rows) {
        colMeans(table[rows, , drop = FALSE], na.rm = TRUE)
    }
    showTable("Labels for another study", rbind(
        table, tuned = meanOver(!aside), `set aside` = meanOver(aside),
        mean = meanOver(TRUE)
    ))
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
doors <- if (length(tables) > 0) c("transferLabels()", "predict()")
for (door in doors) {
    showTable(
        paste("A type left out, by", door),
        withMean(do.call(rbind, lapply(tables, function(x) x[door, ])))
    )
}
