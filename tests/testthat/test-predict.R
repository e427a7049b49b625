FITS <- list(fast = vasc(SIM$counts, seed = 1), paper = paperFit())

test_that("one function maps all cells, alone or together", {
    for (fit in FITS) {
        expect_identical(predict(fit, SIM$counts), fit$embedding)
        expect_identical(predict(fit), fit$embedding)
        expect_identical(
            predict(fit, SIM$counts, block_size = 7), fit$embedding
        )
        one <- SIM$counts[, 17, drop = FALSE]
        expect_identical(predict(fit, one), fit$embedding[17, , drop = FALSE])
        for (type in c("expression", "dropout")) {
            alone <- predict(fit, one, type = type)
            expect_identical(
                alone, predict(fit, type = type)[, 17, drop = FALSE]
            )
        }
        expect_identical(
            predict(fit, one, type = "novelty"),
            predict(fit, SIM$counts, type = "novelty")[17]
        )
    }
})

test_that("the published recipe's map and gate are the network's own", {
    net <- unpackNetwork(FITS$paper$model$engine$network)
    mu <- forwardChain(
        net$encoder, referenceInput(SIM$counts), c(FALSE, TRUE, FALSE)
    )[[4]]
    hidden <- forwardChain(net$decoder, mu, c(TRUE, TRUE))[[3]]
    y <- plogis(crossprod(net$output$weight, hidden) + net$output$bias)
    onEachTarget(function() {
        expect_close(predict(FITS$paper, SIM$counts), t(mu), 1e-4)
        expect_close(predict(FITS$paper, type = "dropout"), exp(-y^2), 1e-5)
    })
    # A denoised value is the target at which the expected gradient is zero.
    x <- predict(FITS$paper, type = "expression")[1, 1] /
        log2(1 + max(SIM$counts[, 1]))
    u <- matrix(ppoints(1e5), 1)
    p <- list(
        clip_output = FALSE, zero_inflation = TRUE, tau = 1, gate_noise = u,
        target = x + 0 * u, gene_weight = 1
    )
    expect_lt(abs(sum(gatedEntropy(qlogis(y[1, 1]) + 0 * u, p)$slope)), 1e-3)
})

test_that("genes are matched by name", {
    extra <- matrix(50, 3, 120, dimnames = list(c("x", "y", "z"), NULL))
    moved <- rbind(extra, as.matrix(SIM$counts))[153:1, ]
    colnames(moved) <- colnames(SIM$counts)
    for (fit in FITS) {
        expect_identical(predict(fit, moved), fit$embedding)
    }
    rownames(moved) <- toupper(rownames(moved))
    expect_error(predict(fit, moved), "\"gene1\".*\"GENE150\"")
    expect_error(predict(fit, unname(moved)), "150 genes in order")
})

test_that("other scales are brought to the model's, or refused", {
    x <- as.matrix(SIM$counts)
    tpm <- sweep(x, 2, 1e6 / colSums(x), `*`)
    expect_equal(predict(FITS$fast, tpm), FITS$fast$embedding, tolerance = 1e-4)
    expect_error(predict(FITS$paper, tpm), "another scale")
    for (fit in FITS) expect_error(predict(fit, log1p(x)), "are logged")
    logs <- quickFit(logNormalise(x), logged = TRUE)
    expect_equal(
        predict(logs, logNormalise(x, base = 2)), logs$embedding,
        tolerance = 1e-4
    )
    expect_error(predict(logs, x), "not logged")
    expect_error(predict(logs, logNormalise(x, 1e6)), "another scale")
    expect_error(
        predict(logs, logNormalise(x, 1e6)[, 1, drop = FALSE]), "another scale"
    )
})

test_that("bad new cells and arguments are errors", {
    x <- SIM$counts
    x[, 2] <- 0
    expect_error(predict(FITS$fast, x), "no expression in cell \"cell2\"")
    expect_error(predict(FITS$fast, x, type = "novelty"), "no expression")
    x[5, 1] <- NA
    expect_error(predict(FITS$fast, x), "\"gene5\" is NA")
    expect_error(predict(FITS$fast, type = "novelty"), "newdata")
    expect_error(predict(FITS$fast, type = "map"), "`type`")
    expect_error(predict(FITS$fast, new_data = SIM$counts), "newdata")
    ungated <- quickFit(settings = list(zero_inflation = FALSE))
    expect_error(predict(ungated, type = "dropout"), "no gate")
})

test_that("denoised values are on the stated scale, and beat the raw ones", {
    x <- simulateCells(400, 300, depth = 600, seed = 2)$counts
    half <- x
    half@x <- withr::with_seed(1, as.numeric(rbinom(length(x@x), x@x, 0.5)))
    depth <- median(Matrix::colSums(half))
    own <- logNormalise(half, depth, 2)
    other <- logNormalise(x - half, depth, 2)
    denoised <- predict(vasc(half, seed = 1), type = "expression")
    expect_equal(mean(denoised), mean(own), tolerance = 0.03)
    error <- function(guess) mean((guess - other)^2)
    expect_lt(error(denoised), 0.9 * error(rowMeans(own)))
    expect_lt(error(denoised), 0.7 * error(own))
})

test_that("an unseen type is novel and unlabelled; depth alone is not", {
    sim <- simulateCells(700, 400, 4, seed = 3)
    label <- sim$cells$label
    unseen <- label == levels(label)[4]
    train <- !unseen & seq_along(label) <= 500
    known <- sim$counts[, !unseen & !train]
    fit <- vasc(sim$counts[, train], seed = 1)
    thin <- known
    thin@x <- withr::with_seed(
        1, as.numeric(rbinom(length(thin@x), thin@x, 0.3))
    )
    for (x in list(known, thin)) {
        expect_lt(abs(median(predict(fit, x, type = "novelty"))), 1)
    }
    good <- transferLabels(fit, known, label[train])
    expect_gt(mean((good$label == label[!unseen & !train]) %in% TRUE), 0.95)
    expect_gt(median(good$confidence), 0.95)
    odd <- transferLabels(fit, sim$counts[, unseen], label[train])
    expect_gt(mean(is.na(odd$label)), 0.95)
    expect_lt(median(odd$confidence), 0.1)
    forced <- transferLabels(
        fit, sim$counts[, which(unseen)[1], drop = FALSE], label[train],
        max_novelty = Inf
    )
    expect_identical(forced$label, odd$nearest[1])
    expect_error(transferLabels(fit, known, label), "`labels`")
})

test_that("nearer voters count for more", {
    vote <- countVotes(rbind(c(1, 2, 3), c(3, 2, 2)))
    weight <- 1 / sqrt(1:3)
    expect_equal(vote$winner, c(1, 2))
    expect_equal(vote$share, c(1, sum(weight[-1])) / sum(weight))
})
