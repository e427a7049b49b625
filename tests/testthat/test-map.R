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
            parts <- table(cutree(tree, h = 0.6 * width[1]))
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
