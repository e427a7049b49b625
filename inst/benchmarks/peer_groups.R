# The sets that groups are scored on, and Seurat's clusters of them.

GROUP_SETS <- c(MODEL_SETS, names(INTEGRATION_TASKS))

groupSet <- function(name) {
    merged <- !name %in% MODEL_SETS
    d <- if (merged) INTEGRATION_TASKS[[name]]() else taskSet(name)
    c(d, list(name = name, batch = if (merged) d$cells$batch))
}

# Seurat's pipeline at its defaults, with harmony where there are batches.
seuratGroups <- function(d) {
    cached(c("groups", d$name), {
        x <- unlogged(d$expr, d$unit)
        dimnames(x) <- Map(paste0, c("g", "c"), lapply(dim(x), seq_len))
        z <- normalisedSeurat(list(train = x)) |>
            Seurat::FindVariableFeatures(verbose = FALSE) |>
            Seurat::ScaleData(verbose = FALSE) |>
            Seurat::RunPCA(npcs = 30, verbose = FALSE) |>
            Seurat::Embeddings("pca")
        if (!is.null(d$batch)) {
            z[] <- withFixedSeed(
                harmony::RunHarmony(z, factor(d$batch), verbose = FALSE)
            )
        }
        # FindNeighbors() takes 10 components unless it is told otherwise.
        lapply(c(seurat_10 = 10, seurat_30 = 30), function(n) {
            graph <- Seurat::FindNeighbors(z[, seq_len(n)], verbose = FALSE)$snn
            Seurat::FindClusters(graph, verbose = FALSE)[[1]]
        })
    })
}

scoreGroups <- function(groups, label) {
    known <- !is.na(label)
    igraph::compare(
        as.integer(factor(groups[known])), as.integer(factor(label[known])),
        "adjusted.rand"
    )
}
