FITS <- list(fast = vasc(SIM$counts, seed = 1), paper = paperFit())

test_that("one function maps all cells, alone or together", {
    for (fit in FITS) {
        expect_identical(predict(fit, SIM$counts), fit$embedding)
        expect_identical(predict(fit), fit$embedding)
        expect_identical(predict(fit, type = "latent"), fit$latent)
        expect_identical(predict(fit, SIM$counts, "latent"), fit$latent)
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

test_that("a new cell gets the same result alone as among others", {
    fit <- quickFit(SIM$counts[, 1:80])
    new <- SIM$counts[, 81:120]
    for (type in c("embedding", "latent", "expression", "dropout", "novelty")) {
        join <- switch(type, embedding = , latent = rbind, novelty = c, cbind)
        alone <- lapply(1:40, function(i) {
            predict(fit, new[, i, drop = FALSE], type)
        })
        expect_identical(do.call(join, alone), predict(fit, new, type))
    }
})

test_that("no cells give an empty result", {
    for (fit in FITS) {
        none <- function(type) predict(fit, SIM$counts[, 0], type)
        expect_equal(dim(none("embedding")), c(0, 2))
        expect_equal(dim(none("latent")), c(0, ncol(fit$latent)))
        expect_equal(dim(none("dropout")), c(150, 0))
        expect_length(none("novelty"), 0)
    }
})

test_that("the published recipe's map and gate are the network's own", {
    engine <- modelEngine(FITS$paper$model)
    engine$network$encoder <- c(engine$first["layer"], engine$network$encoder)
    net <- unpackNetwork(engine$network)
    mu <- forwardChain(
        net$encoder, referenceInput(SIM$counts, 1e6), c(FALSE, TRUE, FALSE)
    )[[4]]
    hidden <- forwardChain(net$decoder, mu, c(TRUE, TRUE))[[3]]
    y <- plogis(crossprod(net$output$weight, hidden) + net$output$bias)
    onEachTarget(function() {
        expect_close(predict(FITS$paper, SIM$counts), t(mu), 1e-4)
        expect_close(predict(FITS$paper, type = "dropout"), exp(-y^2), 1e-5)
    })
    # A denoised value is the target at which the expected gradient is zero.
    x <- predict(FITS$paper, type = "expression")[1, 1] /
        log2(1 + 1e6 * max(proportions(SIM$counts[, 1])))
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

test_that("the published recipe takes only its own scale", {
    x <- as.matrix(SIM$counts)
    as_given <- paperFit(settings = list(per_million = FALSE))
    expect_error(predict(as_given, 1e6 * proportions(x, 2)), "another scale")
    expect_error(predict(FITS$paper, log1p(x)), "are logged")
    logs <- paperFit(logNormalise(x), logged = TRUE)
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
    ungated <- paperFit(settings = list(zero_inflation = FALSE))
    expect_error(predict(ungated, type = "dropout"), "no gate")
})
