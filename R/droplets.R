# Recognises a matrix that still holds its empty droplets.
#
# Depth alone cannot tell: real cells may be as shallow. But cells differ from
# each other at any depth, while empty droplets are all draws from one soup.

DROPLETS <- list(
    least_share = 2 / 3, fold = 10, most_total = 1000, genes = 100,
    least_variation = 0.05, most_ratio = 1 / 3
)

checkFiltered <- function(source, survey) {
    if (!survey$whole) return(invisible())
    total <- survey$total
    cutoff <- min(depthOfTopQuarter(total) / DROPLETS$fold, DROPLETS$most_total)
    shallow <- total < cutoff & total > 0
    if (sum(shallow) <= DROPLETS$least_share * sum(total > 0)) {
        return(invisible())
    }
    deep <- variation(source, which(total >= cutoff), total)[["value"]]
    rest <- variation(source, which(shallow & total > 1), total)
    uniform <- rest[["value"]] <
        min(DROPLETS$most_ratio * deep, deep - 3 * rest[["error"]])
    if (deep > DROPLETS$least_variation && uniform) {
        failOnDroplets(source, sum(total < cutoff), ceiling(cutoff))
    }
}

# The deepest cells, from this total on, hold a quarter of all molecules.
depthOfTopQuarter <- function(total) {
    total <- sort(total, decreasing = TRUE)
    total[which.max(cumsum(total) >= sum(total) / 4)]
}

# How much likelier two molecules are to be of one gene if they share a cell,
# with the standard error that counting alone gives. It is 0 for draws from one
# profile, and thinning does not change it.
variation <- function(source, cells, total) {
    if (length(cells) == 0) return(c(value = 0, error = 0))
    size <- min(3e4, max(200, ceiling(3e6 / mean(total[cells]))))
    cells <- cells[spreadSample(length(cells), size)]
    groups <- split(cells, ceiling(seq_along(cells) / 1000))
    x <- do.call(cbind, lapply(unname(groups), function(some) {
        compactBlock(source$read(some))$x
    }))
    n <- total[cells]
    share <- Matrix::rowSums(x) / sum(n)
    top <- utils::head(order(-share), min(DROPLETS$genes, sum(share > 0)))
    x <- x[top, , drop = FALSE]
    x@x <- x@x * (x@x - 1)
    others <- pmax(n - 1, 1)
    expected <- sum(n) * sum(share[top])
    c(
        value = sum(Matrix::colSums(x / share[top]) / others) / expected - 1,
        error = sqrt(2 * length(top) * sum(n / others)) / expected
    )
}

failOnDroplets <- function(source, n_empty, cutoff) {
    fail(
        "The data look like unfiltered droplets: ", withCommas(n_empty),
        " of the ", withCommas(source$dim[2]), " barcodes have under ",
        withCommas(cutoff), " counts, all of one mixture. Filter them first: ",
        "take Cell Ranger's filtered matrix, call cells with ",
        "DropletUtils::emptyDrops(), or keep the deep ones with ",
        codeToKeep(source, "x", paste(">=", cutoff))
    )
}
