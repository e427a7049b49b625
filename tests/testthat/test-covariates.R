CYCLE <- withr::with_seed(1, runif(600))
CYCLING <- simulateCells(600, 400, depth = 4000, seed = 6)
CYCLING$counts <- rbind(
    thinCounts(CYCLING$counts[1:80, ], 0.1 + 0.9 * CYCLE),
    CYCLING$counts[-(1:80), ]
)

test_that("a covariate is gone from the latent space, and the types stay", {
    x <- CYCLING$counts
    expect_gt(neighbourCorrelation(vasc(x, seed = 1)$latent, CYCLE), 0.8)
    fit <- vasc(x, covariates = CYCLE, seed = 1)
    expect_lt(neighbourCorrelation(fit$latent, CYCLE), 0.3)
    expect_lt(mean(otherShare(fit$latent, CYCLING$cells$label)), 0.01)
    denoised <- predict(fit, type = "expression", genes = 1:80)
    expect_gt(cor(colMeans(denoised), CYCLE), 0.8)
})

test_that("new cells need the model's covariates, by name or in order", {
    x <- CYCLING$counts
    both <- data.frame(cycle = CYCLE, other = sin(1:600))
    fit <- quickFit(x, covariates = both)
    expect_output(print(fit), "Covariates removed: \"cycle\", \"other\"")
    for (given in list(both, both[2:1], unname(as.matrix(both)))) {
        expect_identical(predict(fit, x, covariates = given), fit$embedding)
    }
    expect_identical(
        predict(fit, x[, 7, drop = FALSE], covariates = both[7, ]),
        fit$embedding[7, , drop = FALSE]
    )
    expect_error(predict(fit, x, covariates = 100 * both), "cycle.*same unit")
    expect_error(predict(fit, x), "give `covariates`")
    expect_error(predict(fit, x, covariates = CYCLE), "\"cycle\", \"other\"")
    expect_error(
        predict(quickFit(), SIM$counts, covariates = 1:120), "without them"
    )
})

test_that("a covariate's unit, a constant and a copy change nothing", {
    fitWith <- function(...) quickFit(CYCLING$counts, covariates = list(...))
    fit <- fitWith(CYCLE)
    expect_equal(fitWith(1e6 * CYCLE + 5)$latent, fit$latent, tolerance = 1e-3)
    for (other in list(rep(3, 600), CYCLE)) {
        latent <- fitWith(CYCLE, other)$latent
        expect_lt(neighbourCorrelation(latent, CYCLE), 0.3)
        expect_lt(mean(otherShare(latent, CYCLING$cells$label)), 0.01)
    }
})

test_that("batches and covariates may be columns of objects and files", {
    columns <- list(plate = rep(c("a", "b"), 60), cycle = CYCLE[1:120])
    expected <- quickFit(batch = columns[1], covariates = columns[2])
    expect_by_name <- function(x) {
        byName <- function(call, ...) {
            suppressMessages(call(..., batch = "plate", covariates = "cycle"))
        }
        expect_identical(byName(quickFit, x)$latent, expected$latent)
        expect_identical(byName(predict, expected, x), expected$embedding)
    }
    within <- function(group) do.call(under, c(group, columns))
    expect_by_name(h5adFile(SIM$counts, more = within("obs")))
    expect_by_name(loomFile(SIM$counts, within("col_attrs")))
    for (make in list(simulatedExperiment, simulatedSeurat)) {
        object <- make()
        object$plate <- columns$plate
        object$cycle <- columns$cycle
        expect_by_name(object)
    }
})
