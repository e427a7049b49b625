expect_spearman <- function(ranking, x, map) {
    expected <- suppressWarnings(cor(t(as.matrix(x)), map, method = "spearman"))
    found <- as.matrix(ranking[paste0("rho_", colnames(map))])
    expect_equal(unname(is.na(found)), unname(is.na(expected)))
    expect_lt(max(abs(found - expected), na.rm = TRUE), 1e-10)
}

test_that("correlations equal cor(), with ties on both sides", {
    withr::local_seed(1)
    for (i in 1:6) {
        x <- randomCounts(sample(3:600, 1), sample(8:80, 1), runif(1), i)
        x <- x[, c(1, 1, 2, seq_len(ncol(x)))]
        fit <- quickFit(x, ncomponents = 1 + i %% 3)
        if (i %% 2 == 0) x@x <- x@x * runif(length(x@x))
        ranking <- rankGenes(fit, x, n_threads = 2)
        expect_spearman(ranking, x, fit$embedding)
        expect_identical(
            rankGenes(fit, x, n_threads = 1, block_size = 5), ranking
        )
    }
})

test_that("genes are ranked by absolute value, constant ones last", {
    fit <- quickFit()
    ranking <- rankGenes(fit, rbind(none = 0, flat = 3, as.matrix(SIM$counts)))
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

test_that("cells are matched by name", {
    fit <- quickFit()
    some <- SIM$counts[, 90:11]
    expect_spearman(rankGenes(fit, some), some, fit$embedding[90:11, ])
    expect_error(rankGenes(fit, unnamed(some)), "fit's 120 cells")
    colnames(some)[1] <- "stranger"
    expect_error(rankGenes(fit, some), "stranger")
})

test_that("a small budget takes more passes to the same result", {
    x <- asSource(logNormalise(SIM$counts))
    ranks <- rbind(1:120 - 60.5)
    resources <- newResources(2, NULL, 25)
    expect_lt(tallyGenes(x, ranks, 0, resources, 5000)$end, 50)
    expect_identical(
        correlateGenes(x, ranks, resources, 5000),
        correlateGenes(x, ranks, resources)
    )
})
