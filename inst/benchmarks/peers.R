# The peers' untimed results. None depends on this package, so all are cached:
# empty VASC_CACHE after upgrading a peer.

PCA_STYLES <- c(pca_seurat = "seurat", pca_plain = "plain")

peerLatentScores <- function(d) {
    cached(c("latent", d$name), t(sapply(PCA_STYLES, function(style) {
        utils::capture.output(z <- peerLatent(d$train, style, d$batch))
        scoreLatent(z, d)
    })))
}

peerDenoisingScore <- function(d) {
    cached(c("pooled", d$name), scoreDenoising(peerDenoised(d), d))
}

# scVI's scores were measured once, on some of the sets.
scviScores <- function(name, scores) {
    rows <- utils::read.csv(benchmarkFile("scvi.csv"))
    unlist(rows[match(name, rows$dataset), scores, drop = FALSE])
}

MAP_PEERS <- list(
    umap = function(d) peerMap(d$train, "umap", 1),
    seurat_umap = function(d) peerSeuratMap(d$train, d$batch),
    tsne = function(d) peerMap(d$train, "tsne", 1)
)

peerMapOf <- function(d, peer, seed = 1) {
    cached(
        c("map", d$name, peer, seed),
        withr::with_seed(seed, suppressMessages(MAP_PEERS[[peer]](d)))
    )
}

# Every yardstick for a map that the set allows.
allMapScores <- function(map, d) {
    judged <- cached(c("reference", d$name), withReference(
        list(expr = d$train, cells = data.frame(label = d$label))
    )[c("cells", "reference")])
    signal <- if (!is.null(d$test)) scoreSignal(map, d)
    c(scoreMap(map, judged), signal = signal, scoreShape(map))
}

# One seed where a run is slow: for t-SNE, and above 3,000 cells.
peerMapScores <- function(d, peer) {
    slow <- peer == "tsne" || ncol(d$train) > 3000
    meanOf(if (slow) 1 else SEEDS, function(seed) {
        cached(
            c("scores", d$name, peer, seed),
            allMapScores(peerMapOf(d, peer, seed), d)
        )
    })
}

peerProjectionScore <- function(d, seed) {
    cached(c("projection", d$name, seed), {
        old <- trainingCells(d, seed)
        maps <- withr::with_seed(
            seed, peerProjection(d$train[, old], d$train[, !old])
        )
        scoreProjection(maps$old, d$label[old], maps$new, d$label[!old])
    })
}

normalisedSeurat <- function(d) {
    object <- suppressWarnings(Seurat::CreateSeuratObject(d$train))
    Seurat::NormalizeData(object, verbose = FALSE)
}
