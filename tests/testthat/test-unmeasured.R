STUDY <- simulateCells(400, 600, depth = 1000, seed = 1)
FULL <- as.matrix(STUDY$counts)
SECOND <- rep(c(FALSE, TRUE), 200)
ABUNDANT <- order(-rowSums(FULL))[seq(1, 120, by = 3)]

without <- function(genes, cells = SECOND) {
    x <- FULL
    x[genes, cells] <- 0
    x
}

partialRows <- function(x, batch) {
    fit <- suppressMessages(quickFit(x, batch = batch, batch_strength = 0))
    modelScale(fit$model)$partial
}

test_that("genes that a batch left out are found, and no others", {
    expect_setequal(partialRows(without(ABUNDANT), SECOND), ABUNDANT)
    many <- rep(1:20, 20)
    expect_setequal(partialRows(without(ABUNDANT), many), ABUNDANT)
    expect_length(partialRows(FULL, many), 0)
})

test_that("a gene that a sex or a sorted fraction lacks is a zero", {
    expect_length(partialRows(without(ABUNDANT[1:6]), SECOND), 0)
    expect_length(partialRows(FULL, STUDY$cells$label), 0)
    for (name in c("zheng_pbmc_facs", "cellbench_celseq2_5cl")) {
        d <- sharedSet(name)
        expect_length(partialRows(d$expr, d$cells$label), 0)
    }
})

test_that("a batch that left genes out mixes, and decodes them", {
    x <- without(ABUNDANT)
    expect_message(fit <- vasc(x, batch = SECOND, seed = 1), "40 genes")
    expect_gt(mean(otherShare(fit$latent, SECOND)), 0.45)
    decoded <- 2^predict(fit, type = "expression", genes = ABUNDANT) - 1
    ratio <- rowMeans(decoded[, SECOND]) / rowMeans(decoded[, !SECOND])
    expect_lt(abs(log(median(ratio))), 0.2)
    whole <- vasc(FULL, batch = SECOND, seed = 1)
    zeros <- vapply(list(fit, whole), function(own) {
        mean(predict(own, type = "dropout", genes = ABUNDANT)[, !SECOND])
    }, 0)
    expect_lt(abs(diff(zeros)), 0.02)
    for (same in list(x, FULL, FULL[-ABUNDANT, ])) {
        expect_equal(
            predict(fit, same, "latent", batch = SECOND), fit$latent,
            tolerance = 1e-4
        )
    }
})

test_that("batches with no gene in common are refused", {
    x <- without(1:300)
    x[301:600, !SECOND] <- 0
    expect_error(quickFit(x, batch = SECOND), "no genes in common")
})

test_that("a new batch that is padded with zeros is placed without them", {
    fit <- quickFit(FULL[, !SECOND])
    kept <- seq_len(600) %% 3 != 0
    new <- FULL[, SECOND]
    place <- function(x, ...) predict(fit, x, "latent", ...)
    batch <- rep("new", 200)
    expect_equal(
        place(new * kept, batch = batch), place(new[kept, ], batch = batch),
        tolerance = 0.01
    )
    # Without a batch, a cell owes nothing to the others.
    expect_equal(place((new * kept)[, 1:2]), place(new * kept)[1:2, ])
})
