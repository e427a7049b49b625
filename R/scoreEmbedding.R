#' Score a map against known labels
#'
#' Clusters the map by k-means, with as many clusters as there are labels, and
#' measures how well the clusters agree with the labels, as in the VASC paper.
#'
#' @param fit A fit from [vasc()], or any method's coordinates as a numeric
#'     matrix or data frame with one row per cell.
#' @param labels A vector or factor with one label per cell, none missing. It
#'     is matched to the cells by name where both have names. For a fit from
#'     [getVASC()], a column's name will do, and a subset is scored by itself.
#' @param n_starts A whole number of k-means++ starts, of which the tightest
#'     clustering is kept. More starts make the scores depend less on `seed`.
#' @param seed A whole number, which makes the scores repeatable and leaves R's
#'     random numbers alone, or `NULL` to use R's generator.
#' @return A named numeric vector. Each score is 1 for perfect agreement.
#' * `nmi`: mutual information over the geometric mean of the two entropies.
#' * `ari`: the adjusted Rand index, which is 0 for chance agreement.
#' * `homogeneity`: how far each cluster holds only one label.
#' * `completeness`: how far each label lies in only one cluster.
#' @examples
#' sim <- simulateCells()
#' fit <- vasc(sim$counts)
#' scoreEmbedding(fit, sim$cells$label)
#' @export
scoreEmbedding <- function(fit, labels, n_starts = 50, seed = 1) {
    fit <- drawnCells(fit, list(labels))
    map <- asCoordinates(fit)
    labels <- asGroups(if (inherits(fit, "vasc")) {
        matchFitCells(labels, fit, "labels")
    } else {
        cells <- namesOfValues(fit, names(labels))
        matchCells(labels, cells, nrow(map), "labels")
    })
    checkCount(n_starts)
    clusters <- usingSeed(seed, bestKmeans(map, max(labels), n_starts))
    agreement(table(labels, clusters))
}

asGroups <- function(labels) {
    checkThat(
        is.atomic(labels) && NCOL(labels) == 1, "labels", "a vector or a factor"
    )
    if (anyNA(labels)) {
        fail(
            "`labels` is missing for ", withCommas(sum(is.na(labels))),
            " of the cells. Score the others with `known <- !is.na(labels); ",
            "scoreEmbedding(fit$embedding[known, ], labels[known])`."
        )
    }
    groups <- as.integer(factor(labels))
    checkThat(
        max(groups) > 1 && max(groups) < length(groups), "labels",
        "at least two groups, and fewer groups than cells"
    )
    groups
}

bestKmeans <- function(map, k, n_starts) {
    best <- list(tot.withinss = Inf)
    for (start in seq_len(n_starts)) {
        centres <- spreadCentres(map, k)
        # A start that has not converged is only a weaker candidate.
        run <- suppressWarnings(stats::kmeans(map, centres, iter.max = 100))
        if (run$tot.withinss <= best$tot.withinss) best <- run
    }
    best$cluster
}

# k-means++: cells are drawn by squared distance from the centres so far.
spreadCentres <- function(map, k) {
    points <- t(map)
    chosen <- sample.int(nrow(map), 1)
    nearest <- Inf
    for (i in seq_len(k - 1)) {
        nearest <- pmin(nearest, colSums((points - points[, chosen[i]])^2))
        if (!any(nearest > 0)) {
            fail(
                "The map has collapsed: ", k, " labels need as many distinct ",
                "points, and it has ", i, ". Fit it again with another `seed`."
            )
        }
        share <- cumsum(nearest) / sum(nearest)
        chosen[i + 1] <- which.max(share > stats::runif(1))
    }
    map[chosen, , drop = FALSE]
}

# `counts` is a table of labels by clusters.
agreement <- function(counts) {
    tallies <- list(rowSums(counts), colSums(counts), counts)
    entropy <- vapply(tallies, function(n) {
        share <- n[n > 0] / sum(n)
        -sum(share * log(share))
    }, 0)
    mutual <- max(0, entropy[1] + entropy[2] - entropy[3])
    pairs <- vapply(tallies, function(n) sum(choose(n, 2)), 0)
    expected <- pairs[1] * pairs[2] / choose(sum(counts), 2)
    c(
        nmi = mutual / sqrt(entropy[1] * entropy[2]),
        ari = (pairs[3] - expected) / ((pairs[1] + pairs[2]) / 2 - expected),
        homogeneity = mutual / entropy[1], completeness = mutual / entropy[2]
    )
}
