# Recognises a matrix that still holds its empty droplets.
#
# Depth alone cannot tell: real cells may be as shallow. But empty droplets are
# all draws from one soup, so they hardly differ from each other, and the soup
# holds the marker genes of every type of cell. A shallow type of its own, such
# as neutrophils, lacks those of the others.

DROPLETS <- list(
    least_share = 2 / 3, fold = 10, most_total = 1000, genes = 100,
    least_variation = 0.05, most_ratio = 1 / 3, most_variation = 0.2,
    markers = 1000, depletion = 4, most_lacking = 0.05, least_cell = 10
)

checkFiltered <- function(source, survey) {
    if (!survey$whole) return(invisible())
    total <- survey$total
    cutoff <- min(depthOfTopQuarter(total) / DROPLETS$fold, DROPLETS$most_total)
    shallow <- total < cutoff & total > 0
    if (sum(shallow) <= DROPLETS$least_share * sum(total > 0)) {
        return(invisible())
    }
    deep <- describeVariation(source, which(total >= cutoff), total)
    rest <- describeVariation(source, which(shallow & total > 1), total)
    uniform <- deep$value > DROPLETS$least_variation && rest$value <
        min(DROPLETS$most_ratio * deep$value, deep$value - 3 * rest$error)
    # No cell is called from a handful of molecules, whatever they are.
    bare <- stats::median(total[shallow]) < DROPLETS$least_cell
    if (uniform && (bare || isSoupOf(deep, rest))) {
        failOnDroplets(source, sum(total < cutoff), ceiling(cutoff))
    }
}

# Whether the `rest` are alike, and have the genes by which `deep` cells differ.
isSoupOf <- function(deep, rest) {
    ratio <- (rest$counts[deep$top] + 0.5) / deep$counts[deep$top]
    # Against the usual gene, since a soup may be rich in a few, such as globin.
    lacking <- ratio < stats::median(ratio) / DROPLETS$depletion
    weight <- pmax(deep$excess, 0)
    rest$value - 3 * rest$error < DROPLETS$most_variation &&
        sum(weight[lacking]) < DROPLETS$most_lacking * sum(weight)
}

# The deepest cells, from this total on, hold a quarter of all molecules.
depthOfTopQuarter <- function(total) {
    total <- sort(total, decreasing = TRUE)
    total[which.max(cumsum(total) >= sum(total) / 4)]
}

# Gives each gene's `counts`, and a `value`: how much likelier two molecules are
# to be of one gene if they share a cell, with the standard `error` that
# counting alone gives. It is 0 for draws from one profile, and thinning does
# not change it. `excess` is the part of each of the `top` genes in it.
describeVariation <- function(source, cells, total) {
    if (length(cells) == 0) return(list(value = 0, error = 0))
    size <- min(3e4, max(200, ceiling(3e6 / mean(total[cells]))))
    cells <- cells[spreadSample(length(cells), size)]
    groups <- split(cells, ceiling(seq_along(cells) / 1000))
    x <- do.call(cbind, lapply(unname(groups), function(some) {
        compactBlock(source$read(some))$x
    }))
    n <- total[cells]
    counts <- Matrix::rowSums(x)
    top <- utils::head(order(-counts), min(DROPLETS$markers, sum(counts > 0)))
    x <- x[top, , drop = FALSE]
    x@x <- x@x * (x@x - 1)
    others <- pmax(n - 1, 1)
    excess <- as.vector(x %*% (1 / others)) * sum(n) / counts[top] - counts[top]
    first <- seq_len(min(DROPLETS$genes, length(top)))
    expected <- sum(counts[top[first]])
    list(
        counts = counts, top = top, excess = excess,
        value = sum(excess[first]) / expected,
        error = sqrt(2 * length(first) * sum(n / others)) / expected
    )
}

failOnDroplets <- function(source, n_empty, cutoff) {
    fail(
        "The data look like unfiltered droplets: ", withCommas(n_empty),
        " of the ", withCommas(source$dim[2]), " barcodes have under ",
        withCommas(cutoff), " counts, all like the soup of the others. ",
        "Filter them first, or if they are cells, pass `control = ",
        "vascControl(check_droplets = FALSE)`. To filter, ",
        "take Cell Ranger's filtered matrix, call cells with ",
        "DropletUtils::emptyDrops(), or keep the deep ones with ",
        codeToKeep(source, "x", paste(">=", cutoff))
    )
}
