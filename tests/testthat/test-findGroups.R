cloud <- function(n, dims, centre = 0, sd = 1) {
    t(matrix(rnorm(n * dims, centre, sd), dims))
}

clustered <- function(points) usingSeed(1, clusterPoints(points, NULL, 1))

expect_partition <- function(found, expected) {
    expect_equal(match(found, unique(found)), match(expected, unique(expected)))
}

test_that("links are weighted by the Jaccard index of their neighbourhoods", {
    points <- withr::with_seed(1, cloud(60, 4))
    near <- t(apply(as.matrix(dist(points)), 1, rank) <= 6)
    shared <- tcrossprod(near)
    expected <- (near | t(near)) * shared / (12 - shared) * upper.tri(shared)
    links <- cpp_shared_neighbours(points, 6, 2)
    ends <- apply(matrix(links$ends, 2), 2, sort)
    expect_equal(ncol(ends), sum(expected > 0))
    expect_equal(links$weight, expected[t(ends)])
})

test_that("groups are joined by their separation along their centres' line", {
    withr::local_seed(1)
    a <- cloud(50, 3, sd = 1:3)
    b <- cloud(20, 3, centre = 4)
    gap <- colMeans(b) - colMeans(a)
    squares <- function(x) sum(scale(x, scale = FALSE)^2)
    chance <- (squares(a) + squares(b)) / 68 * (1 / 50 + 1 / 20)
    spread <- sqrt((squares(a %*% gap) + squares(b %*% gap)) / 68)
    apart <- (sum(gap^2) - chance) / spread
    # The halves of `a` are joined first, so their pooled moments decide.
    groups <- c(rep(c(1L, 4L), 25), rep(2L, 20))
    join <- function(least) cpp_join_close(rbind(a, b), groups, least)
    expect_partition(join(0.999 * apart), rep(1:2, c(50, 20)))
    expect_equal(join(1.001 * apart), rep(1, 70))
})

test_that("one cloud is one group, whatever its size, shape and dimensions", {
    withr::local_seed(1)
    for (n in c(4, 20, 50, 200, 1500)) {
        for (sd in list(rep(1, 2), rep(1, 32), c(6, 3, rep(1, 10)))) {
            expect_equal(clustered(cloud(n, length(sd), sd = sd)), rep(1, n))
        }
    }
    expect_equal(clustered(matrix(1, 100, 3)), rep(1, 100))
})

test_that("distinct types keep their groups, however rare or many", {
    withr::local_seed(1)
    for (sizes in list(c(2000, 300, 8), c(8, 8, 8), rep(12, 60))) {
        points <- do.call(rbind, lapply(sizes, function(n) {
            cloud(n, 16, centre = rnorm(16, sd = 3))
        }))
        expect_partition(clustered(points), rep(seq_along(sizes), sizes))
    }
})

test_that("a diffuse rare type is not lost to the fringe of a large one", {
    withr::local_seed(1)
    along <- function(n, centre, sd) cloud(n, 8, c(centre, rep(0, 7)), sd)
    points <- rbind(along(600, 0, 1), along(15, 4, 1), along(15, 9, 2))
    parts <- distinctParts(points, rep(1:3, c(600, 15, 15)))
    expect_partition(parts, rep(1:2, c(615, 15)))
})

test_that("a fit's groups are a named factor, the largest first", {
    withr::local_seed(2)
    before <- .Random.seed
    groups <- findGroups(plot_fit, n_threads = 2)
    expect_identical(.Random.seed, before)
    expect_partition(groups, plot_sim$cells$label)
    expect_named(groups, colnames(plot_sim$counts))
    expect_identical(levels(groups), c("1", "2", "3"))
    expect_false(is.unsorted(-table(groups)))
    runif(1)
    expect_identical(findGroups(plot_fit, n_threads = 1), groups)
    expect_gt(nlevels(findGroups(plot_fit, 5)), 3)
    expect_error(findGroups(plot_fit, -1), "`resolution`")
    expect_error(findGroups(plot_fit$latent), "`fit`")
})

test_that("cells beyond the sketch join the group that they lie in", {
    withr::local_seed(1)
    turn <- runif(1000, 0, 2 * pi)
    ring <- 10 * cbind(cos(turn), sin(turn)) + cloud(1000, 2, sd = 0.3)
    points <- rbind(ring, cloud(100, 2))
    groups <- rep(1:2, c(1000, 100))
    some <- seq(1, 1100, by = 2)
    found <- nearestGroup(points, 1:1100, points[some, ], groups[some], 1)
    expect_equal(found, groups)

    trained <- seq(2, 50000, by = 10)
    some <- cellsToCluster(1:40000, trained)
    expect_true(length(some) <= 20000 && length(some) > 19000)
    expect_true(all(trained[1:4000] %in% some) && max(some) <= 40000)
    expect_equal(cellsToCluster(1:40000, 1:20000), 1:20000)
    few <- withStandIns(findGroups, cellsToCluster = function(cells, trained) {
        cells[-(1:20)]
    })
    expect_partition(few(plot_fit), plot_sim$cells$label)
})

test_that("an object's cells are grouped, in its order", {
    sce <- runVASC(simulatedExperiment(), seed = 1)
    sub <- sce[, rev(which(sce$label != "type2"))]
    groups <- findGroups(getVASC(sub))
    expect_named(groups, colnames(sub))
    expect_partition(groups, sub$label)
})

test_that("saved models of every format and recipe have groups and markers", {
    fixture <- function(...) readRDS(test_path("fixtures", ...))
    counts <- fixture("format-1", "given.rds")$counts
    for (name in c("paper-model.rds", "fast-model.rds")) {
        fit <- fixture("format-1", name)
        groups <- findGroups(fit)
        expect_length(groups, nrow(fit$embedding))
        markers <- rankGenes(fit, counts, by = seq_along(groups) %% 7 > 2)
        expect_equal(sum(is.finite(markers$auroc)), 2 * nrow(counts))
    }
})

test_that("Kang's megakaryocytes and pDCs have groups of their own", {
    d <- sharedSet("kang_ifnb")
    fit <- vasc(d$expr, batch = d$cells$batch, seed = 1)
    groups <- findGroups(fit)
    for (type in c("Mk", "pDC")) {
        own <- d$cells$label == type
        home <- groups == names(which.max(table(groups[own])))
        expect_gt(mean(own[home]), 0.8)
        # Many of those called megakaryocytes are stuck to other cells.
        expect_gt(mean(home[own]), 0.4)
    }
})
