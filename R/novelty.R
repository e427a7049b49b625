# Puts the engine's measures of a cell (src/cpu/novelty.h) on the scale of the
# training cells. Their columns are the gap to the nearest training cells, the
# decoder's misfit, and the number of genes detected.

calibrateNovelty <- function(usual, thinned) {
    # Noise widens the gap in shallow cells, so its usual size follows depth.
    both <- rbind(usual, thinned[thinned[, 3] > 0, , drop = FALSE])
    depth <- log(both[, 3])
    n_bins <- min(6, ceiling(nrow(both) / 25))
    bin <- ceiling(rank(depth, ties.method = "first") * n_bins / nrow(both))
    middle <- function(x) as.vector(tapply(x, bin, stats::median))
    scale <- list(depth = middle(depth), gap = pmax(middle(both[, 1]), 1e-3))
    scale$parts <- apply(noveltyParts(usual, scale), 2, robustScale)
    scale$whole <- robustScale(combineParts(usual, scale))
    scale
}

scoreNovelty <- function(measures, scale) {
    standardise(combineParts(measures, scale), scale$whole)
}

noveltyParts <- function(measures, scale) {
    expected <- if (length(unique(scale$depth)) < 2) {
        mean(scale$gap)
    } else {
        stats::approx(
            scale$depth, scale$gap, log(measures[, 3]), rule = 2, ties = mean
        )$y
    }
    cbind(measures[, 1] / expected, measures[, 2])
}

# The gap finds most unseen types. The misfit finds those that differ only in
# genes that the components ignore.
combineParts <- function(measures, scale) {
    parts <- noveltyParts(measures, scale)
    2 * standardise(parts[, 1], scale$parts[, 1]) +
        standardise(parts[, 2], scale$parts[, 2])
}

robustScale <- function(x) c(stats::median(x), max(stats::mad(x), 0.05))

standardise <- function(x, scale) (x - scale[1]) / scale[2]
