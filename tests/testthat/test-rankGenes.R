sharesOf <- function(x) sweep(as.matrix(x), 2, Matrix::colSums(x), `/`)

expect_spearman <- function(ranking, x, along) {
    expected <- suppressWarnings(cor(
        t(as.matrix(x)), along, "pairwise.complete.obs", "spearman"
    ))
    found <- as.matrix(ranking[startsWith(names(ranking), "rho_")])
    expect_equal(unname(is.na(found)), unname(is.na(expected)))
    expect_lt(max(abs(found - expected), na.rm = TRUE), 1e-10)
}

delayedAssign("fit", quickFit())
counts <- SIM$counts
shares <- sharesOf(counts)
time <- setNames(round(sin(1:120), 1), colnames(counts))

test_that("correlations equal cor(), with ties on both sides", {
    withr::local_seed(1)
    for (i in 1:6) {
        x <- randomCounts(sample(3:600, 1), sample(8:80, 1), runif(1), i)
        x <- x[, c(1, 1, 2, seq_len(ncol(x)))]
        fit <- quickFit(x, ncomponents = 1 + i %% 3)
        if (i %% 2 == 0) x@x <- x@x * runif(length(x@x))
        rank <- function(...) rankGenes(fit, x, logged = FALSE, ...)
        ranking <- rank(n_threads = 2)
        expect_spearman(ranking, sharesOf(x), fit$embedding)
        expect_spearman(rank(normalise = FALSE), x, fit$embedding)
        expect_identical(rank(n_threads = 1, block_size = 5), ranking)
    }
})

test_that("genes are ranked by absolute value, constant ones last", {
    x <- rbind(none = 0, flat = 3, as.matrix(counts))
    ranking <- rankGenes(fit, x, normalise = FALSE)
    expect_named(ranking, c(
        "gene", "rho_VASC1", "rho_VASC2", "rank_VASC1", "rank_VASC2",
        "best_rank"
    ))
    expect_equal(ranking$rho_VASC1[1:2], c(NA_real_, NA))
    expect_true(all(ranking$best_rank[1:2] > sum(!is.na(ranking$rho_VASC1))))
    sorted <- ranking$rho_VASC2[order(ranking$rank_VASC2)]
    expect_false(is.unsorted(-abs(sorted), na.rm = TRUE))
    expect_equal(
        ranking$best_rank, pmin(ranking$rank_VASC1, ranking$rank_VASC2)
    )
})

test_that("depth is left out, whichever form the values have", {
    ranking <- rankGenes(fit, counts)
    deeper <- sweep(as.matrix(counts), 2, 2^(1:120 %% 4), `*`)
    expect_equal(rankGenes(fit, deeper), ranking)
    logs <- log1p(shares * 1e4)
    expect_equal(rankGenes(fit, logs), ranking)
    expect_equal(rankGenes(fit, log1p(shares * 1e6)), ranking)
    expect_equal(rankGenes(fit, log1p(deeper)), ranking)
    expect_equal(rankGenes(fit, signif(log2(1 + deeper), 6)), ranking)
    of_logs <- suppressMessages(quickFit(logs))
    expect_spearman(rankGenes(of_logs, counts), shares, of_logs$embedding)
})

test_that("a model that took its values as they were has them ranked so", {
    fixture <- function(name) readRDS(test_path("fixtures", "format-1", name))
    fit <- fixture("paper-model.rds")
    x <- fixture("given.rds")$counts
    expect_spearman(rankGenes(fit, x), x, fit$embedding)
})

test_that("a few genes are not taken for a cell's depth", {
    expect_error(rankGenes(fit, counts[1:5, ]), "too few.*normalise = FALSE")
    expect_spearman(
        rankGenes(fit, shares[1:5, ], normalise = FALSE), shares[1:5, ],
        fit$embedding
    )
})

test_that("cells are matched by name", {
    some <- counts[, 90:11]
    expect_spearman(
        rankGenes(fit, some), shares[, 90:11], fit$embedding[90:11, ]
    )
    expect_error(rankGenes(fit, unnamed(some)), "fit's 120 cells")
    expect_error(rankGenes(fit, counts[, 0]), "no cells")
    colnames(some)[7] <- "stranger"
    expect_error(rankGenes(fit, some), "stranger")
    moved <- replace(fit, "reordered", TRUE)
    expect_error(rankGenes(moved, unnamed(counts)), "reordered")
    expect_error(rankGenes(moved, counts, along = unname(time)), "reordered")
})

test_that("genes are ranked along any numbers, each column on its own cells", {
    ranking <- rankGenes(fit, counts, along = time)
    expect_named(ranking, c(
        "gene", "rho_along", "rank_along", "best_rank", "peak_along",
        "peak_at_along", "peak_rank_along"
    ))
    expect_spearman(ranking, shares, time)
    for (same in list(unname(time), rev(time), matrix(time))) {
        expect_equal(rankGenes(fit, counts, along = same), ranking)
    }
    # A factor's peaks lie at the numbers of its levels.
    expect_equal(rankGenes(fit, counts, along = ordered(time))[-6], ranking[-6])
    lineages <- cbind(
        `CD4+ T` = replace(time, 1:50, NA), replace(1:120, 40:100, NaN),
        late = time > 0
    )
    ranking <- rankGenes(fit, counts, along = lineages)
    expect_equal(names(ranking)[2:4], c("rho_CD4+ T", "rho_along2", "rho_late"))
    expect_spearman(ranking, shares, lineages)
    frame <- as.data.frame(lineages)[120:1, ]
    expect_spearman(rankGenes(fit, counts, along = frame), shares, lineages)
})

plainPeak <- function(gene, stretch) {
    ranks <- rank(gene)
    means <- tapply(ranks, stretch, mean) / sqrt(mean((ranks - mean(ranks))^2))
    sides <- pmax(cummin(means), rev(cummin(rev(means))))
    max(means - sides)
}

test_that("a peak is the prominence of a stretch's mean rank", {
    varies <- apply(shares, 1, sd) > 0
    stage <- c(NA, rep(1:4, c(60, 30, 20, 9)))
    along <- cbind(smooth = 120:1, stage)
    ranking <- rankGenes(fit, counts, along = along)[varies, ]
    peaks <- function(x, stretch) unname(apply(x, 1, plainPeak, stretch))
    expect_equal(
        ranking$peak_smooth, peaks(shares[varies, ], rep(10:1, each = 12))
    )
    stages <- peaks(shares[varies, -1], stage[-1])
    expect_equal(ranking$peak_stage, stages)
})

test_that("a passing gene ranks first beside a steady one", {
    x <- rbind(
        passing = dnorm(1:120, 42, 6), steady = 1:120, flat = 2, shares[1:50, ]
    )
    ranking <- rankGenes(fit, x, along = 1:120, normalise = FALSE)
    expect_equal(ranking$best_rank[1:2], c(1, 1))
    expect_equal(ranking$rank_along[2], 1)
    expect_equal(ranking$peak_along[2:3], c(0, NA))
    expect_equal(ranking$peak_at_along[1:3], c(42.5, NA, NA))
    expect_equal(ranking$peak_rank_along[1:3], c(1, NA, NA))
    halves <- rankGenes(fit, counts, along = 1:120 > 60)
    expect_equal(halves$best_rank, halves$rank_along)
})

test_that("a branch is chosen by NA, by names, or by the cells of x", {
    at <- 80:31
    ranking <- rankGenes(fit, counts, along = replace(time, -at, NA))
    expect_spearman(ranking, shares[, at], time[at])
    expect_equal(rankGenes(fit, counts, along = time[at]), ranking)
    expect_equal(rankGenes(fit, counts[, 100:1], along = time[at]), ranking)
    for (along in list(time, unname(time), unname(time[at]), time[sort(at)])) {
        expect_equal(rankGenes(fit, counts[, at], along = along), ranking)
    }
})

test_that("a wrong or ambiguous `along` is refused", {
    refused <- function(along, why, x = counts) {
        expect_error(rankGenes(fit, x, along = along), why)
    }
    refused(1:50, "each of the 120 cells, not 50")
    refused(SIM$cells$label, "ordered factor")
    refused(as.list(time), "a vector")
    refused(replace(time, 3, Inf), "finite")
    refused(cbind(time, 1), "different in some")
    refused(time * NA, "different in some")
    refused(c(time[1:20], stranger = 1), "no value named")
    refused(time[1:20], "none of the cells", counts[, 21:40])
    refused(unname(time), "different orders", counts[, 120:1])
})

test_that("data on disk are read twice, in bands that keep to the budget", {
    disk <- countingSource(counts)
    source <- disk$source
    resources <- newResources(2, NULL, 25)
    before <- dir(tempdir())
    values <- list(source = source, by_depth = TRUE)
    found <- followGenes(values, cbind(time), resources, budget = 1000)
    expect_equal(disk$reads, 2 * 120)
    expect_identical(dir(tempdir()), before)
    ranking <- rankGenes(fit, counts, along = time)
    expect_identical(c(found$rho), ranking$rho_along)
    expect_identical(c(found$peak), ranking$peak_along)
    survey <- surveyGenes(source, resources)
    held <- overGeneBands(source, survey$entries, 1000, function(blocks) {
        sum(vapply(blocks, function(block) length(block$x@x), 0))
    }, resources)
    expect_equal(sum(held), length(counts@x))
    expect_lt(max(held), 1000 + 120)
    expect_error(checkTemporarySpace(1e18), "TMPDIR")
})

test_that("Sst leads toward the delta cells, and Neurog3 comes and goes", {
    d <- sharedSet("pancreas_endocrinogenesis")
    fit <- vasc(d$expr, seed = 1)
    toward <- ordered(d$cells$label, c("Pre-endocrine", "Delta"))
    ranking <- rankGenes(fit, d$expr, along = toward)
    sst <- ranking[ranking$gene == "Sst", ]
    expect_gt(sst$rho_along, 0)
    expect_lte(sst$rank_along, 25)
    stages <- c("Ductal", "Ngn3 low EP", "Ngn3 high EP", "Pre-endocrine")
    stage <- match(d$cells$label, stages, nomatch = 5)
    ranking <- rankGenes(fit, d$expr, along = stage)
    expect_lte(ranking$best_rank[ranking$gene == "Neurog3"], 10)
})
