# Large files of simulated cells, kept in VASC_CACHE: about 2 GB in all.

source(benchmarkFile("writers.R"))

# The nine blood cell types of pbmc3k. Dendritic cells, which resemble
# monocytes, are made 0.1% of the cells.
pbmc <- wholeSet("pbmc3k")
members <- split(seq_len(ncol(pbmc$train)), pbmc$label)
PROFILES <- sapply(members, function(cells) rowMeans(pbmc$train[, cells]))
RARE <- grep("DC|endritic", colnames(PROFILES), value = TRUE)
SHARES <- replace(lengths(members), RARE, 0)
SHARES <- replace(0.999 * SHARES / sum(SHARES), RARE, 0.001)

# Sorted by type, which is the hard order for anything that reads in blocks.
labelsOf <- function(n) {
    rep(names(SHARES), diff(round(n * cumsum(c(0, SHARES)))))
}

fileOf <- function(n) {
    cachedFile(sprintf("simulated-%.0f.h5", n), function(path) {
        label <- labelsOf(n)
        sizes <- rle(paste(label, ceiling(seq_len(n) / 20000)))$lengths
        pieceAt <- function(i) {
            profile <- PROFILES[, label[cumsum(sizes)[i]], drop = FALSE]
            simulateCells(sizes[i], profiles = profile, seed = i)$counts
        }
        suppressMessages(writeTenx(pieceAt, seq_along(sizes), path))
    })
}
