test_that("the map is centred, widest first, and alike between seeds", {
    sim <- simulateCells(200, 200, 4, proportions = 4:1 / 10, seed = 2)
    maps <- lapply(1:2, function(s) vasc(sim$counts, seed = s)$embedding)
    expect_gt(min(diag(cor(maps[[1]], maps[[2]]))), 0.9)
    for (n in c(1, 3, 12, 40)) {
        fit <- vasc(sim$counts, ncomponents = n, seed = 1)
        map <- fit$embedding
        expect_equal(colnames(map), paste0("VASC", seq_len(n)))
        expect_lt(max(abs(colMeans(map))), 1e-3)
        expect_false(is.unsorted(-apply(map, 2, var)))
        expect_lt(max(0, abs(cov(map))[upper.tri(diag(n))]), 1e-5 * var(map)[1])
        # The last of 40 axes are so narrow that rounding correlates them.
        wide <- map[, seq_len(min(n, 30)), drop = FALSE]
        expect_lt(max(abs(cor(wide) - diag(ncol(wide)))), 0.02)
        expect_gt(nearestAgreement(map, sim$cells$label), 0.95)
        expect_identical(predict(fit, sim$counts), map)
    }
})

test_that("copies of a cell share its place, however many they are", {
    x <- unname(as.matrix(SIM$counts))[, c(1:120, 1:10, rep(11, 30))]
    fit <- quickFit(x)
    expect_identical(fit$embedding[121:130, ], fit$embedding[1:10, ])
    expect_equal(nrow(unique(fit$embedding)), 120)
    expect_identical(predict(fit, x), fit$embedding)
})

test_that("a cell between two groups does not land on a third", {
    sim <- simulateCells(700, 400, 7, seed = 3)
    type <- as.integer(sim$cells$label)
    fit <- vasc(sim$counts, seed = 1)
    pairs <- utils::combn(7, 2)[, rep(1:21, each = 5)]
    nth <- function(types) {
        mapply(function(t, i) which(type == t)[i], types, 1:5)
    }
    x <- proportions(as.matrix(sim$counts), 2)
    mixed <- unname(x[, nth(pairs[1, ])] + x[, nth(pairs[2, ])])
    map <- predict(fit, round(1000 * mixed))
    landed <- type[cpp_nearest(fit$embedding, map, 1, 1)$index]
    expect_true(all(landed == pairs[1, ] | landed == pairs[2, ]))
})

test_that("cells of one profile give one shapeless cloud", {
    for (n in c(100, 600)) {
        for (seed in 1:3) {
            x <- simulateCells(n, 300, 1, dispersion = 0, seed = seed)$counts
            map <- vasc(x, seed = seed)$embedding
            width <- apply(map, 2, sd)
            expect_gt(width[2] / width[1], 0.6)
            tree <- hclust(dist(map), "single")
            # Few points leave wider gaps by chance.
            parts <- table(cutree(tree, h = max(0.6, 8 / sqrt(n)) * width[1]))
            expect_gt(max(parts), 0.95 * n)
            expect_gt(mean(rowSums(scale(map)^2) < 1), 0.12)
        }
    }
})

test_that("a far-off handful of cells does not shrink the rest", {
    sim <- simulateCells(500, 300, 4, seed = 1)
    x <- as.matrix(sim$counts)
    x[, 1:6] <- x[300:1, 1:6]
    map <- vasc(x, seed = 1)$embedding
    side <- function(z) max(apply(z, 2, function(axis) diff(range(axis))))
    expect_gt(side(map[-(1:6), ]) / side(map), 0.5)
})

test_that("a rare, far-off type among many cells stays one compact group", {
    d <- sharedSet("pbmc3k")
    members <- split(seq_len(ncol(d$expr)), d$cells$label)
    profiles <- sapply(members, function(i) Matrix::rowMeans(d$expr[, i]))
    profiles <- profiles[order(-apply(profiles, 1, max))[1:1000], ]
    shares <- proportions(lengths(members))
    sim <- simulateCells(
        20000, profiles = profiles, proportions = shares, seed = 1
    )
    map <- vasc(sim$counts, seed = 1)$embedding
    spread <- apply(map, 2, tapply, sim$cells$label, mad) |> rowSums()
    expect_lt(spread[which.min(shares)], spread[which.max(shares)])
})

test_that("the cells' order hardly changes the map", {
    x <- simulateCells(400, 300, 5, seed = 4)$counts
    map <- vasc(x, seed = 1)$embedding
    turned <- vasc(x[, 400:1], seed = 1)$embedding[400:1, ]
    expect_gt(cor(dist(map), dist(turned)), 0.97)
})

test_that("a trajectory of distinct samples stays whole and in order", {
    path <- simulatePath(600)
    sample <- ceiling(30 * path$age)
    x <- withr::with_seed(1, {
        own <- matrix(exp(rnorm(200 * 30, sd = 0.3)), 200)[, sample]
        array(rpois(own, own * path$counts), dim(own))
    })
    map <- vasc(x, seed = 1)$embedding
    apart <- abs(outer(path$age, path$age, "-"))[lower.tri(diag(600))]
    expect_gt(cor(c(dist(map)), apart, method = "spearman"), 0.8)
    expect_lt(max(hclust(dist(map), "single")$height), 0.4 * sd(map[, 1]))
})

test_that("new cells fill their groups, and do not crowd into the cores", {
    sim <- simulateCells(2400, 300, 3, seed = 1)
    old <- seq_len(2400) %% 2 == 0
    fit <- vasc(sim$counts[, old], seed = 1)
    spread <- function(map, label) mean(apply(map, 2, tapply, label, sd))
    ratio <- spread(predict(fit, sim$counts[, !old]), sim$cells$label[!old]) /
        spread(fit$embedding, sim$cells$label[old])
    expect_gt(ratio, 0.6)
    expect_lt(ratio, 1.1)
})

test_that("the weights tighten groups, and keep distances", {
    sim <- simulateCells(400, 300, 5, seed = 1)
    fitWith <- function(...) quickFit(sim$counts, settings = list(...))
    looseness <- function(fit) {
        map <- fit$embedding
        mean(apply(map, 2, tapply, sim$cells$label, sd)) / sd(map[, 1])
    }
    kept <- function(fit) {
        scores <- t(unpackFloats(modelEngine(fit$model)$reference))
        cor(dist(fit$embedding), dist(scores))
    }
    usual <- fitWith()
    expect_lt(looseness(fitWith(neighbour_weight = 4)), 0.8 * looseness(usual))
    loose <- fitWith(anchor_weight = 0)
    expect_gt(kept(fitWith(anchor_weight = 1)), kept(loose))
    for (weight in c(1e-3, 1e3)) {
        fit <- fitWith(neighbour_weight = weight, anchor_weight = 1e3 * weight)
        expect_equal(nrow(unique(fit$embedding)), 400)
    }
})
