# Contact sheets in out/: every set beside both UMAPs, cells of one profile, and
# 100,000 simulated cells.

source("inst/benchmarks/common.R")
source(benchmarkFile("simulated.R"))

# A panel holds a `map`, its cells' `label`, a `title` and the cells `shown`.
drawSheet <- function(name, panels, columns, side = 400) {
    path <- file.path("out", paste0(name, ".png"))
    rows <- ceiling(length(panels) / columns)
    dir.create("out", showWarnings = FALSE)
    withr::local_png(path, width = side * columns, height = side * rows)
    par(mfrow = c(rows, columns), mar = c(1, 1, 3, 1), cex.main = 2)
    for (panel in panels) {
        colours <- rep_len(palette.colors(NULL, "Polychrome 36")[-2], 1000)
        order <- withFixedSeed(sample(seq_len(nrow(panel$map))[panel$shown]))
        plot(
            panel$map[order, ], col = colours[as.factor(panel$label)[order]],
            pch = 16, cex = min(2, max(0.3, 40 / sqrt(nrow(panel$map)))),
            xlim = range(panel$map[, 1]), ylim = range(panel$map[, 2]),
            asp = 1, xaxt = "n", yaxt = "n", main = panel$title
        )
    }
    cat(path, "\n")
}

newPanel <- function(map, label, title, shown = TRUE) {
    list(map = map, label = label, title = title, shown = shown)
}

# Of the peers, only Seurat's is given the batches.
panels <- inParallel(wanted(SHARED_SETS), function(name) {
    d <- if (name %in% MODEL_SETS) heldOutSet(name) else wholeSet(name)
    list(
        newPanel(fitOf(d)$embedding, d$label, name),
        newPanel(peerMapOf(d, "umap"), d$label, "UMAP"),
        newPanel(peerMapOf(d, "seurat_umap"), d$label, "Seurat's UMAP")
    )
})
sheets <- split(panels, ceiling(seq_along(panels) / 6))
for (i in seq_along(sheets)) {
    drawSheet(paste0("maps-", i), do.call(c, sheets[[i]]), 6)
}

if (length(wanted("clouds")) > 0) {
    drawSheet("clouds", columns = 6, do.call(c, inParallel(
        CLOUD_SIZES, function(n) {
            x <- oneProfile(n)
            lapply(SEEDS, function(seed) {
                map <- calculateVASC(x, seed = seed, n_threads = 1)
                newPanel(map, rep(1, n), paste(n, "cells, seed", seed))
            })
        }
    )))
}

if (length(wanted("simulated")) > 0) {
    fit <- vasc(fileOf(1e5), seed = 1, n_threads = 2)
    label <- factor(labelsOf(1e5))
    inside <- seq_along(label) %in% fit$model$trained
    drawSheet("simulated", columns = 3, side = 800, Map(
        function(shown, title) newPanel(fit$embedding, label, title, shown),
        list(TRUE, inside, !inside),
        c("100,000 simulated cells", "In the sketch", "Outside it")
    ))
}
