OLD <- expressedOnly(SIM$counts)
NEW <- withr::with_seed(1, array(
    rpois(length(OLD), as.matrix(OLD) %*% diag(2^runif(120, -1, 2))), dim(OLD),
    dimnames(OLD)
))

expect_predictions <- function(fit, design = newDesign(120), ...) {
    model <- unpackAll(modelEngine(fit$model))
    molecules <- colSums(asMolecules(NEW))
    scores <- withoutDepth(model, firstScores(model, NEW), molecules)
    scores <- withoutDesign(model, scores, design)
    rows <- designRows(design, covariates = model$design$covariate_order + 1)
    share <- exp(referenceDecoder(
        model$network, latentMeans(model, scores), rows
    )$output)
    law <- model$network$likelihood
    dropped <- dropChance(share, law, fit$settings$zero_inflation)
    mu <- sweep(share, 2, molecules, `*`)
    zero <- dropped + (1 - dropped) * dnbinom(0, exp(law[2]), mu = mu)
    curve <- c(model$readout$counts$calibration)
    expected <- list(
        latent = latentSpace(model, scores),
        expression = log2(
            1 + share * (1 - dropped) * median(Matrix::colSums(OLD))
        ),
        dropout = approx(seq(0, 1, along.with = curve), curve, zero, rule = 2)$y
    )
    told <- list(...)
    onEachTarget(function() {
        for (type in names(expected)) {
            found <- do.call(predict, c(list(fit, NEW, type), told))
            expect_close(found, expected[[type]], 2e-4)
        }
    })
}

test_that("predictions are what the model's fields define", {
    expect_predictions(quickFit(OLD))
    expect_predictions(quickFit(OLD, settings = list(
        zero_inflation = FALSE, variance = "fixed", encoder = c(33, 9),
        decoder = c(7, 19)
    )))
})

test_that("so are those of a model with batches and covariates", {
    batch <- data.frame(donor = rep(1:3, 40), day = rep(1:2, each = 60))
    batch[] <- lapply(batch, factor)
    covariates <- data.frame(a = sin(1:120), b = 5 + cos(1:120))
    fit <- quickFit(OLD, batch = batch, covariates = covariates)
    design <- newDesign(120, data.matrix(batch), scale(covariates))
    expect_predictions(fit, design, batch = batch, covariates = covariates)
})

test_that("cells without some genes get the scores that fit the others best", {
    fit <- quickFit(OLD)
    model <- unpackAll(modelEngine(fit$model))
    first <- model$first
    kept <- seq_len(nrow(OLD)) %% 6 != 0
    # Totals and lengths are made up for the usual share of the absent genes.
    total <- sum(modelShares(fit$model)[kept])
    squares <- proportions(first$moments$square * first$gene_scale^2)
    unit <- unitInput(model, NEW * kept, model$depth * total) *
        sqrt(sum(squares[kept]))
    seen <- ((unit - first$moments$mean) * first$gene_scale)[kept, ]

    axes <- t(firstWeights(model)) / first$gene_scale
    ridge <- diag(sqrt(0.05 * colSums(axes^2)))
    best <- qr.solve(
        rbind(axes[kept, ], ridge), rbind(seen, matrix(0, ncol(axes), 120))
    )
    # The ridge's shrinkage is undone, so that all genes give the usual scores.
    scores <- crossprod(rbind(axes, ridge)) %*% best
    molecules <- colSums(asMolecules(NEW[kept, ])) / total
    expect_close(
        suppressWarnings(suppressMessages(predict(fit, NEW[kept, ], "latent"))),
        latentSpace(model, withoutDepth(model, scores, molecules)), 1e-3
    )
})
