# The data sets in the forms that the benchmarks use. Each has its `name`, the
# values to `train` on, a `label` for each cell and perhaps a `batch`.

SHARED_SETS <- sub("[.]rds$", "", list.files(DATA_DIR, "[.]rds$"))
READ_SETS <- c(
    "biase", "yan", "goolam", "deng", "pollen", "darmanis", "petropoulos"
)

# All the molecules. Batches are given only where they should be removed.
wholeSet <- function(name) {
    d <- readRDS(file.path(DATA_DIR, paste0(name, ".rds")))
    list(
        name = name, train = d$expr, label = as.character(d$cells$label),
        batch = if (name %in% BATCH_SETS) d$cells$batch, cells = d$cells
    )
}

# With a fifth of the molecules held out.
heldOutSet <- function(name) {
    name_split <- paste0(name, "_split")
    cached(c("set", name_split), c(splitSet(name), name = name_split))
}

trainingCells <- function(d, seed) {
    n <- length(d$label)
    withr::with_seed(seed, sample(n) <= 0.7 * n)
}

# `share` is of each cell's molecules.
thinCounts <- function(x, share) {
    kept <- rep(rep_len(share, ncol(x)), diff(x@p))
    x@x <- withFixedSeed(as.numeric(rbinom(length(x@x), round(x@x), kept)))
    drop0(x)
}

bloodSet <- function(name) {
    d <- wholeSet(name)
    d$label <- sharedBloodType(d$label)
    d
}

# The share of these cells' nearest cells that have their label.
purity <- function(z, label, cells, k = 10) {
    near <- FNN::get.knnx(z, z[cells, ], k + 1, "brute")$nn.index[, -1]
    mean(label[near] == label[cells])
}

# The yardstick's `accuracy`, without its other scores.
voteAccuracy <- function(map, label) {
    label <- as.integer(factor(label))
    near <- matrix(label[FNN::get.knn(map, 5)$nn.index], ncol = 5)
    mean(apply(near, 1, function(v) which.max(tabulate(v))) == label)
}

# For each column of `values`, its correlation with the neighbours' mean.
neighbourCorrelation <- function(z, values) {
    near <- FNN::get.knn(z, 15, "brute")$nn.index
    apply(values, 2, function(x) cor(x, rowMeans(array(x[near], dim(near)))))
}

CLOUD_SIZES <- c(100, 300, 1000, 2000)

# Cells that differ only in depth and by chance.
oneProfile <- function(n) {
    x <- wholeSet("pbmc3k")$train
    profile <- rowSums(x)
    withFixedSeed(as(vapply(
        sample(colSums(x), n), rmultinom, profile, n = 1, prob = profile
    ), "CsparseMatrix"))
}
