# Yardsticks for the model behind the map: its latent space, its denoised values
# and its labels for new cells. Source score.R first. Needs igraph and harmony.

MODEL_SETS <- c(
    "baron_mouse1", "pbmc3k", "zheng_pbmc_facs", "han_mouse_bladder", "paul",
    "packer_worm_embryo", "pancreas_endocrinogenesis", "chen_snare_cortex"
)
BATCH_SETS <- c(
    "kang_ifnb", "baron_human_subset", "cellbench_3cl_2protocols",
    "pijuansala_chimera"
)

# Every method sees `train`, 80% of the molecules. `test` holds the rest.
splitSet <- function(name, dir = DATA_DIR) {
    d <- readRDS(file.path(dir, paste0(name, ".rds")))
    splitMolecules(d, if (name %in% BATCH_SETS) d$cells$batch)
}

splitMolecules <- function(d, batch = NULL) {
    x <- train <- round(d$expr)
    train@x <- withFixedSeed(as.numeric(rbinom(length(x@x), x@x, 0.8)))
    cells <- colSums(train) > 0
    genes <- rowSums(train > 0) >= 3
    test <- drop0(x - train)[genes, cells]
    train <- drop0(train)[genes, cells]
    list(
        train = train, test = test, genes = variableGenes(train),
        label = as.character(d$cells$label)[cells], batch = batch[cells]
    )
}

# Positions of the genes whose clipped, standardised counts vary most.
variableGenes <- function(x, n = 2000) {
    m <- rowMeans(x)
    v <- rowMeans(x^2) - m^2
    seen <- v > 0
    sd <- rep(Inf, nrow(x))
    sd[seen] <- sqrt(
        10^fitted(loess(log10(v) ~ log10(m), subset = seen, span = 0.3))
    )
    z <- x
    z@x <- pmin((x@x - m[x@i + 1]) / sd[x@i + 1], sqrt(ncol(x)))^2
    excess <- rowSums(z) + (ncol(x) - rowSums(x > 0)) * (m / sd)^2
    sort(head(order(-excess), min(n, sum(seen))))
}

# recall: the vote of the 10 nearest cells, averaged over types of 10 cells or
#         more, so that a rare type counts as much as a common one.
# ari:    Louvain on the 15-neighbour graph, at its best of eight resolutions.
# mixing: as scoreMixing(), where the set has batches.
scoreLatent <- function(z, d) {
    z <- as.matrix(z)
    label <- as.integer(factor(d$label))
    near <- FNN::get.knn(z, 15, algorithm = "brute")$nn.index
    vote <- apply(near[, 1:10], 1, function(i) which.max(tabulate(label[i])))
    graph <- igraph::simplify(igraph::graph_from_edgelist(
        cbind(c(row(near)), c(near)), directed = FALSE
    ))
    ari <- vapply(
        c(0.1, 0.2, 0.35, 0.5, 0.75, 1, 1.5, 2),
        function(resolution) {
            found <- withFixedSeed(
                igraph::cluster_louvain(graph, resolution = resolution)
            )
            igraph::compare(found$membership, label, "adjusted.rand")
        },
        0
    )
    c(
        recall = mean(
            tapply(vote == label, label, mean)[tabulate(label) >= 10]
        ),
        ari = max(ari),
        mixing = if (is.null(d$batch)) NA else scoreMixing(z, label, d$batch)
    )
}

# Nats per held-out molecule above the gene means, within `d$genes`. `expected`
# is those genes by cells, on a linear scale; each cell's total does not matter.
scoreDenoising <- function(expected, d) {
    base <- rowSums(d$train[d$genes, ])
    base <- base / sum(base)
    test <- as(d$test[d$genes, ], "TsparseMatrix")
    expected <- as.matrix(expected)
    share <- expected[cbind(test@i + 1, test@j + 1)] /
        colSums(expected)[test@j + 1]
    weighted.mean(log(0.999 * share / base[test@i + 1] + 0.001), test@x)
}

# 30 principal components of 2,000 variable genes, then harmony if there are
# batches. "seurat" scales each gene, as Seurat does; "plain" does not.
peerLatent <- function(x, style = c("seurat", "plain"), batch = NULL) {
    size <- colSums(x)
    chosen <- t(as.matrix(x[variableGenes(x), ]))
    values <- switch(match.arg(style),
        seurat = pmin(scale(log1p(chosen / size * 1e4)), 10),
        plain = log2(1 + chosen / size * mean(size))
    )
    rank <- min(30, ncol(x) %/% 2 - 1)
    pcs <- withFixedSeed(irlba::irlba(values, rank, center = colMeans(values)))
    pcs <- pcs$u %*% diag(pcs$d)
    if (is.null(batch)) return(pcs)
    withFixedSeed(harmony::RunHarmony(pcs, factor(batch), verbose = FALSE))
}

# Seurat's default map of those components.
peerSeuratMap <- function(x, batch = NULL) {
    uwot::umap(
        peerLatent(x, "seurat", batch), n_neighbors = min(30, ncol(x) - 1),
        min_dist = 0.3, metric = "cosine"
    )
}

# Each cell's counts of `d$genes`, pooled over the cells in its row of `near`.
pooled <- function(near, d) {
    x <- d$train[d$genes, ]
    pool <- sparseMatrix(c(near), c(row(near)), x = 1, dims = rep(ncol(x), 2))
    as.matrix(x %*% pool) + 1000 * rowSums(x) / sum(x)
}

# The simple denoiser to beat: a cell pooled with its 30 nearest in PCA.
peerDenoised <- function(d) {
    near <- FNN::get.knn(
        peerLatent(d$train, "plain"), 30, algorithm = "brute"
    )$nn.index
    pooled(cbind(seq_len(nrow(near)), near), d)
}

# How well a cell's 30 neighbours on a map predict its held-out molecules. It
# needs no labels and, unlike `local`, favours no preprocessing.
scoreSignal <- function(z, d) {
    scoreDenoising(pooled(FNN::get.knn(z, 30)$nn.index, d), d)
}

# Labels that pbmc3k, kang_ifnb and zheng_pbmc_facs can share. "new" is a type
# that pbmc3k lacks. The grouping is model-labelled from the sets' own names.
sharedBloodType <- function(label) {
    rules <- c(
        new = "CD34|Eryth|pDC", Mk = "^Mk|Platelet", B = "^B|CD19", NK = "NK",
        CD14 = "^CD14", CD16 = "^CD16|FCGR3A", DC = "^DC", CD8 = "^CD8",
        CD4 = "CD4|T activated"
    )
    hits <- vapply(rules, grepl, logical(length(label)), as.character(label))
    names(rules)[max.col(hits, "first")]
}

# Two faults that the other scores miss, and a reader sees at once.
# strays: cells over five times as far from their 5th neighbour as is usual.
# gap:    the longest step needed to join 80% of the cells, over the map's
#         spread. It matters on CONTINUOUS_SETS, where a gap is a tear.
CONTINUOUS_SETS <- c("paul", "pancreas_endocrinogenesis", "packer_worm_embryo")

scoreShape <- function(z) {
    reach <- FNN::get.knn(z, 5)$nn.dist[, 5]
    some <- head(withFixedSeed(sample.int(nrow(z))), 4000)
    tree <- hclust(dist(z[some, ]), "single")
    size <- numeric(nrow(tree$merge))
    for (i in seq_along(size)) {
        joined <- tree$merge[i, ]
        size[i] <- sum(joined < 0) + sum(size[joined[joined > 0]])
    }
    c(
        strays = mean(reach > 5 * median(reach)),
        gap = tree$height[which(size >= 0.8 * length(some))[1]] /
            sqrt(sum(diag(var(z))))
    )
}
