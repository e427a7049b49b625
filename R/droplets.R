# Recognises a matrix that still holds its empty droplets.
#
# Depth alone cannot tell: real cells may be as shallow. But cells differ from
# each other at any depth, while empty droplets are all draws from one soup.

DROPLETS <- list(
    least_share = 2 / 3, fold = 10, most_total = 1000, sampled = 3000,
    genes = 100, least_variation = 0.05, most_ratio = 1 / 3
)

checkFiltered <- function(source, survey) {
    if (!survey$whole) return(invisible())
    total <- survey$total
    deep <- depthOfTopQuarter(total)
    cutoff <- min(deep / DROPLETS$fold, DROPLETS$most_total)
    shallow <- total < cutoff & total > 0
    if (sum(shallow) <= DROPLETS$least_share * sum(total > 0)) {
        return(invisible())
    }
    of_cells <- variation(source, which(total >= cutoff))
    of_shallow <- variation(source, which(shallow & total > 1))
    if (of_cells > DROPLETS$least_variation &&
            of_shallow < DROPLETS$most_ratio * of_cells) {
        failOnDroplets(source, sum(total < cutoff), ceiling(cutoff))
    }
}

# The deepest cells, from this total on, hold a quarter of all molecules.
depthOfTopQuarter <- function(total) {
    total <- sort(total, decreasing = TRUE)
    total[which.max(cumsum(total) >= sum(total) / 4)]
}

# How much likelier two molecules are to be of one gene if they share a cell.
# It is 0 for draws from one profile, and thinning does not change it.
variation <- function(source, cells) {
    if (length(cells) == 0) return(0)
    cells <- cells[spreadSample(length(cells), DROPLETS$sampled)]
    groups <- split(cells, ceiling(seq_along(cells) / 500))
    x <- do.call(cbind, lapply(unname(groups), function(some) {
        compactBlock(source$read(some))$x
    }))
    total <- Matrix::colSums(x)
    share <- Matrix::rowSums(x) / sum(total)
    top <- utils::head(order(-share), min(DROPLETS$genes, sum(share > 0)))
    x <- x[top, , drop = FALSE]
    x@x <- x@x * (x@x - 1)
    pairs <- Matrix::colSums(x / share[top]) / pmax(total - 1, 1)
    sum(pairs) / sum(total) / sum(share[top]) - 1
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
