# The yardstick for a map of cells. It shares no code with the package.
# docs/data.md shows how to call it.

suppressPackageStartupMessages(library(Matrix))

BENCHMARK_SETS <- c(
    "biase", "yan", "goolam", "deng", "pollen", "darmanis", "baron_mouse1",
    "petropoulos", "cellbench_celseq2_5cl", "han_mouse_bladder", "pbmc3k",
    "zheng_pbmc_facs"
)

# docs/data.md says what belongs in this folder.
DATA_DIR <- file.path(Sys.getenv("VASC_SHARED", "../shared"), "data")

readSet <- function(name, dir = DATA_DIR) {
    withReference(readRDS(file.path(dir, paste0(name, ".rds"))))
}

# Scoring is repeatable, and leaves the caller's random numbers alone.
withFixedSeed <- function(expr) withr::with_seed(1, expr)

# Adds the space that distances are judged in: 50 PCs of log-normalised values.
withReference <- function(d) {
    x <- d$expr
    size <- colSums(x)
    x <- x %*% Diagonal(x = median(size) / size)
    x@x <- log2(x@x + 1)
    rank <- min(50, ncol(x) %/% 2 - 1)
    pcs <- withFixedSeed(irlba::irlba(t(x), rank, center = rowMeans(x)))
    d$reference <- pcs$u %*% diag(pcs$d)
    d
}

# k-means, best of 50 k-means++ starts.
bestClusters <- function(z, k) {
    start <- function() {
        picked <- sample.int(nrow(z), 1)
        gap <- Inf
        while (length(picked) < k) {
            gap <- pmin(gap, colSums((t(z) - z[picked[length(picked)], ])^2))
            picked <- c(picked, sample.int(nrow(z), 1, prob = gap))
        }
        suppressWarnings(kmeans(z, z[picked, , drop = FALSE], iter.max = 100))
    }
    fits <- replicate(50, start(), simplify = FALSE)
    fits[[which.min(vapply(fits, `[[`, 0, "tot.withinss"))]]$cluster
}

# nmi, ari: k-means against the labels, with k the number of labels.
# accuracy: cells whose 5 nearest cells in the map vote for their own label.
# local:    share of a cell's 10 nearest reference neighbours kept in the map.
# global:   Spearman correlation of pairwise distances, map against reference.
# The reference uses every gene, so `local` and `global` favour a method that
# does too. uwot::umap(d$reference) is the peer that shares this advantage.
scoreMap <- function(z, d) {
    z <- as.matrix(z)
    label <- as.integer(factor(d$cells$label))
    stopifnot(nrow(z) == length(label), all(is.finite(z)))
    if (nrow(unique(z)) < max(label)) stop("the map has collapsed")
    joint <- table(label, withFixedSeed(bestClusters(z, max(label))))
    entropy <- function(n) -sum((p <- n[n > 0] / sum(n)) * log(p))
    h <- c(entropy(rowSums(joint)), entropy(colSums(joint)))
    pairs <- function(n) sum(choose(n, 2))
    margin <- c(pairs(rowSums(joint)), pairs(colSums(joint)))
    chance <- prod(margin) / pairs(length(label))
    near <- FNN::get.knn(z, 10)$nn.index
    truth <- FNN::get.knn(d$reference, 10, algorithm = "brute")$nn.index
    vote <- apply(near[, 1:5], 1, function(i) which.max(tabulate(label[i])))
    kept <- vapply(
        seq_along(label), function(i) mean(near[i, ] %in% truth[i, ]), 0
    )
    some <- head(withFixedSeed(sample.int(length(label))), 600)
    c(
        nmi = (sum(h) - entropy(joint)) / sqrt(prod(h)),
        ari = (pairs(joint) - chance) / (mean(margin) - chance),
        accuracy = mean(vote == label),
        local = mean(kept),
        global = cor(
            dist(z[some, ]), dist(d$reference[some, ]), method = "spearman"
        )
    )
}

# The share of cells' 30 nearest cells that come from another batch, over the
# share expected if batches mixed freely within each label. 1 is fully mixed.
scoreMixing <- function(z, label, batch) {
    batch <- as.character(batch)
    count <- function(...) ave(seq_along(label), ..., FUN = length)
    near <- FNN::get.knn(z, 30)$nn.index
    mean(batch[near] != batch) / mean(1 - count(label, batch) / count(label))
}

# The share of new cells whose 5 nearest training cells vote for their label.
scoreProjection <- function(old, old_label, new, new_label) {
    near <- FNN::get.knnx(old, new, 5)$nn.index
    vote <- apply(near, 1, function(i) names(which.max(table(old_label[i]))))
    mean(vote == new_label)
}

# Seconds for a call, with and without garbage collection. uwot collects often,
# which costs seconds once Bioconductor is loaded: compare on `net`, and only
# after one untimed call of each side has loaded its packages.
timeCall <- function(expr) {
    gc()
    collecting <- gc.time()[3]
    elapsed <- system.time(expr, gcFirst = FALSE)[["elapsed"]]
    c(elapsed = elapsed, net = elapsed - (gc.time()[3] - collecting))
}

# UMAP's own way to place new cells: maps of `x` and of `new`, fitted on `x`.
peerProjection <- function(x, new) {
    logged <- function(m) {
        m <- t(m %*% Diagonal(x = median(colSums(x)) / colSums(m)))
        m@x <- log2(m@x + 1)
        m
    }
    old <- logged(x)
    centre <- colMeans(old)
    axes <- irlba::irlba(old, min(30, ncol(x) %/% 2 - 1), center = centre)$v
    scores <- function(m) sweep(as.matrix(m %*% axes), 2, centre %*% axes)
    model <- uwot::umap(scores(old), ret_model = TRUE)
    time <- timeCall(placed <- uwot::umap_transform(scores(logged(new)), model))
    list(old = model$embedding, new = placed, time = time)
}

# What a Bioconductor user runs today, from raw values to a map.
peerMap <- function(x, method = c("umap", "tsne"), n_threads = 2) {
    sce <- SingleCellExperiment::SingleCellExperiment(list(counts = x))
    sce <- scuttle::logNormCounts(sce)
    genes <- scran::getTopHVGs(scran::modelGeneVar(sce), n = 2000)
    pcs <- suppressWarnings(scater::calculatePCA(
        sce, ncomponents = 30, subset_row = genes,
        BSPARAM = BiocSingular::IrlbaParam()
    ))
    switch(match.arg(method),
        umap = uwot::umap(
            pcs, n_threads = n_threads, n_sgd_threads = n_threads
        ),
        tsne = Rtsne::Rtsne(
            pcs, pca = FALSE, check_duplicates = FALSE, num_threads = n_threads,
            perplexity = min(30, (nrow(pcs) - 1) %/% 5)
        )$Y
    )
}
