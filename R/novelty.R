# Puts the engine's measures of a cell (src/labels/novelty.h) on the scale of the
# training cells. Their columns are the gap to the nearest training cells, the
# decoder's misfit, and the number of genes detected.

# The `training` cells' measures, and the scale that they give. Types differ in
# what is usual for them, so a `local` share of the nearby cells' measures is
# taken off a cell's own, but no more than an ordinary cell has.
calibrateNovelty <- function(engine, job, n_threads) {
    measures <- cpp_measure_training(engine, list(
        blocks = job$blocks, reading = job$reading, design = job$design
    ), n_threads)
    # Noise widens the gap in shallow cells. Neighbours show by how much, over
    # the `span` of depths in which they differ.
    apart <- measures$own - measures$nearby
    ordinary <- apply(measures$nearby[, 1:2], 2, stats::quantile, 0.75)
    # Where most cells have many exact copies, there is no usual gap.
    has_gaps <- stats::median(measures$own[, 1]) > log(2e-3)
    scale <- list(
        local = 0.5, most_nearby = c(ordinary, max(measures$nearby[, 3])),
        weights = c(has_gaps, 0.6), training = packFloats(t(measures$own)),
        span = stats::mad(apart[, 3]),
        slopes = colSums(apart[, 1:2] * apart[, 3]) / (sum(apart[, 3]^2) + 0.1)
    )
    scale$parts <- apply(levelMeasures(measures, scale), 2, robustScale)
    scale$whole <- robustScale(addParts(noveltyParts(measures, scale), scale))
    scale
}

# Shallow cells are often odd in other ways too, so a slope overstates what
# depth alone does. Beyond its span, half of it is taken.
levelMeasures <- function(measures, scale) {
    nearby <- t(pmin(t(measures$nearby), scale$most_nearby))
    x <- measures$own - scale$local * nearby
    beyond <- pmax(nearby[, 3] - measures$own[, 3] - scale$span, 0)
    x[, 1:2, drop = FALSE] - outer(x[, 3] + beyond / 2, scale$slopes)
}

# Gap and misfit in robust standard deviations. `share` is that of a cell's
# molecules which lie in the measured genes. It differs between types, which
# blurs the misfit.
noveltyParts <- function(measures, scale, share = 1) {
    x <- t(levelMeasures(measures, scale)) - c(0, log(share))
    spread <- sqrt(scale$parts[2, ]^2 + c(0, log(share) / 2)^2)
    t((x - scale$parts[1, ]) / spread)
}

# The gap finds most unseen types. The misfit finds those that differ only in
# genes that the components ignore; it has a long tail, and a low one says
# nothing, since a mixture fits too well.
addParts <- function(parts, scale) {
    misfit <- 3 * asinh(pmax(parts[, 2], -0.5) / 3)
    scale$weights[1] * parts[, 1] + scale$weights[2] * misfit
}

scoreNovelty <- function(parts, scale) {
    (addParts(parts, scale) - scale$whole[1]) / scale$whole[2]
}

robustScale <- function(x) c(stats::median(x), max(stats::mad(x), 0.02))

# Within a data set, `pooled` like cells share their evidence, and their scores
# correlate by about `shared`. A lone cell's own score counts less `lone`.
POOLING <- list(pooled = 20, shared = 0.25, lone = 1, most_cells = 20000)

# Where a data set has known types, the level of its `lowest` cells, beyond
# `chance` and up to `most`, is put down to its lab. Scores are divided by a
# width that grows with that level, with the distance beyond `near` that the
# cells were moved, and with how well they found partners.
LAB <- list(
    lowest = 0.15, chance = 0.3, most = c(2, 10), per_level = 0.1, near = 0.5,
    per_distance = 10, unsupported = 0.9, per_support = 1.2
)

# Cells with partners above this `support` are of known types, so the `highest`
# of their scores show how far a donor or lab sets types apart. That is allowed
# for, up to `most`, as the data set's distance passes through `onset`.
DONOR <- list(support = 0.7, highest = 0.9, most = 2.5, onset = c(0.25, 0.4))

donorWidth <- function(novelty, support, distance) {
    known <- novelty[support > DONOR$support]
    width <- if (length(known) > 0) stats::quantile(known, DONOR$highest) else 1
    share <- stats::approx(DONOR$onset, 0:1, distance, rule = 2)$y
    1 + share * (min(max(width, 1), DONOR$most) - 1)
}

# `alignment` is that of the data set.
noveltyWithin <- function(parts, scale, latent, alignment, n_threads) {
    k <- min(POOLING$pooled, nrow(parts) %/% 10)
    if (k < 2) return(scoreNovelty(parts, scale))
    nearestOf <- function(some, k) {
        near <- cpp_nearest(latent[some, , drop = FALSE], latent, k, n_threads)
        array(some[near$index], dim(near$index))
    }
    near <- nearestOf(spreadSample(nrow(parts), POOLING$most_cells), k)
    pool <- function(x) rowMeans(array(x[near], dim(near)))
    spread <- sqrt(POOLING$shared + (1 - POOLING$shared) / k)
    low <- apply(parts, 2, function(x) stats::quantile(pool(x), LAB$lowest))
    level <- low - spread * stats::qnorm(LAB$lowest)
    level <- sign(level) * pmax(abs(level) - LAB$chance, 0)
    level <- alignment$evidence * pmin(level, LAB$most)
    width <- 1 + LAB$per_level * pmax(level, 0) +
        LAB$per_distance * max(0, alignment$distance - LAB$near)^2
    own <- scoreNovelty(t((t(parts) - level) / width), scale)
    sampled <- alignment$sampled
    support <- alignment$support[match(nearestOf(sampled, 1), sampled)]
    novelty <- pmax(pool(own) / spread, own - POOLING$lone) /
        (LAB$unsupported + LAB$per_support * support^2)
    novelty / donorWidth(novelty, support, alignment$distance)
}
