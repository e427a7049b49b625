# Three tight clusters that k-means cannot miss, and labels that fit them badly.
clusters <- rep(1:3, c(30, 20, 10))
map <- cbind(10 * clusters + sin(1:60), cos(1:60))
labels <- rep(c(1, 2, 3, 1, 3), c(22, 12, 14, 3, 9))
noise <- cbind(sin(1:60 * 7), cos(1:60 * 11))

test_that("the scores follow their definitions", {
    # A cell's surprise at a grouping, averaged over cells, is its entropy.
    entropy <- function(...) -mean(log(ave(1:60, ..., FUN = length) / 60))
    both <- entropy(labels, clusters)
    homogeneity <- 1 - (both - entropy(clusters)) / entropy(labels)
    completeness <- 1 - (both - entropy(labels)) / entropy(clusters)
    n <- table(c(dist(labels)) == 0, c(dist(clusters)) == 0)
    ari <- 2 * det(unclass(n)) /
        (sum(n[1, ]) * sum(n[, 2]) + sum(n[2, ]) * sum(n[, 1]))
    expect_equal(scoreEmbedding(map, labels), c(
        nmi = sqrt(homogeneity * completeness), ari = ari,
        homogeneity = homogeneity, completeness = completeness
    ))
})

test_that("the scores agree with igraph's", {
    skip_if_not_installed("igraph")
    scores <- scoreEmbedding(map, labels)
    theirs <- function(method) igraph::compare(labels, clusters, method)
    expect_equal(scores[["ari"]], theirs("adjusted.rand"))
    # igraph divides by the arithmetic mean of the entropies.
    expect_equal(2 / sum(1 / scores[3:4]), theirs("nmi"))
})

test_that("any coordinates and any kind of label are taken", {
    unused <- factor(clusters, 0:3)
    for (z in list(map, map[, 1], as.data.frame(map), cbind(clusters, 0))) {
        expect_equal(unname(scoreEmbedding(z, unused)), rep(1, 4))
    }
    types <- plot_sim$cells$label
    scores <- scoreEmbedding(plot_fit, as.character(types))
    expect_equal(scores, scoreEmbedding(plot_fit$embedding, types))
    expect_gt(scores[["nmi"]], 0.9)
})

test_that("the user's generator neither matters nor changes", {
    score <- function(...) scoreEmbedding(noise, 1:60 %% 9, n_starts = 1, ...)
    expected <- score()
    expect_false(identical(score(seed = 2), expected))
    withr::local_seed(5, .rng_kind = "L'Ecuyer-CMRG")
    before <- .Random.seed
    expect_identical(score(), expected)
    expect_identical(.Random.seed, before)
    expect_identical(RNGkind()[1], "L'Ecuyer-CMRG")
})

test_that("mistakes get a clear error", {
    expect_error(scoreEmbedding(map, labels[-1]), "60 cells, not 59")
    expect_error(scoreEmbedding(map, c(NA, labels[-1])), "missing for 1 of")
    expect_error(scoreEmbedding(map, rep(1, 60)), "at least two")
    expect_error(scoreEmbedding(map, 1:60), "fewer groups than cells")
    expect_error(scoreEmbedding(1:60 %% 2, labels), "collapsed.*it has 2")
    expect_error(scoreEmbedding(map / 0, labels), "`fit`.*finite")
    expect_error(scoreEmbedding(map, labels, n_starts = 0), "`n_starts`")
    expect_error(scoreEmbedding(map, labels, seed = "a"), "`seed`")
})
