# Small, quick fits for tests that are not about the quality of the map.

SIM <- simulateCells(120, 150, seed = 1)

quickFit <- function(x = SIM$counts, ..., seed = 1, settings = list()) {
    if (is.null(settings$max_epochs)) settings$max_epochs <- 4
    vasc(x, ..., seed = seed, control = do.call(vascControl, settings))
}

SMALL_PAPER <- list(encoder = c(24, 12), decoder = c(12, 24))

paperFit <- function(x = SIM$counts, ..., settings = list()) {
    quickFit(x, recipe = "paper", ..., settings = c(settings, SMALL_PAPER))
}

logNormalise <- function(x, total = 1e4, base = exp(1)) {
    x <- as.matrix(x)
    log(1 + sweep(x, 2, total / colSums(x), `*`), base)
}

# Keeps each molecule with this chance, which may differ between cells.
thinCounts <- function(x, chance) {
    chance <- rep(rep_len(chance, ncol(x)), diff(x@p))
    x@x <- withr::with_seed(1, as.numeric(rbinom(length(x@x), x@x, chance)))
    Matrix::drop0(x)
}

# Each cell's `k` nearest other cells.
neighboursIn <- function(space, k = 15) {
    cpp_nearest(space, space, k + 1, 1)$index[, -1]
}

# The share of each cell's nearest cells that differ from it in `group`.
otherShare <- function(space, group) {
    rowMeans(matrix(group[neighboursIn(space)] != group, nrow(space)))
}

# How well the nearest cells foretell a number that each cell has.
neighbourCorrelation <- function(space, values) {
    cor(values, rowMeans(matrix(values[neighboursIn(space)], nrow(space))))
}

# The share of cells whose nearest other cell on the map has their label.
nearestAgreement <- function(map, labels) {
    gaps <- as.matrix(dist(map))
    diag(gaps) <- Inf
    mean(labels[max.col(-gaps, "first")] == labels)
}

# Other processes load the installed package, which load_all() does not make.
skip_if_not_really_installed <- function() {
    skip_if_not_installed("callr")
    skip_if_not(
        file.exists(system.file("Meta", "package.rds", package = "vasc")),
        "vasc is not installed"
    )
}

# A copy of `fun` that calls the given functions in place of the package's.
withStandIns <- function(fun, ...) {
    environment(fun) <- list2env(list(...), parent = environment(fun))
    fun
}

unnamed <- function(x) `dimnames<-`(x, list(NULL, NULL))
