test_that("a saved model predicts the same in a new process", {
    skip_if_not_really_installed()
    fit <- quickFit()
    path <- withr::local_tempfile()
    saveRDS(fit, path)
    found <- callr::r(function(path, x) {
        loadNamespace("vasc")
        predict(readRDS(path), x)
    }, list(path, SIM$counts))
    expect_identical(found, fit$embedding)
    expect_true(all(rapply(fit, is.atomic)))
})

test_that("a newer model asks for an update", {
    fit <- quickFit()
    fit$model$format_version <- FORMAT_VERSION + 1L
    expect_error(predict(fit), "newer vasc")
})

test_that("any change to a model is an error", {
    fit <- quickFit(batch = rep(1:2, 60), covariates = sin(1:120))
    expect_any_change_refused(throughText(fit))
    turned <- fit
    turned$model$share[1] <- 1.0001 * turned$model$share[1]
    expect_error(predict(turned), "damaged")
    expect_error(predict(replace(fit, "latent", list(NULL))), "damaged")
    fit$embedding <- fit$embedding[-1, ]
    expect_error(predict(fit), "damaged")
    expect_error(print(structure(list(), class = "vasc")), "damaged")
})

test_that("a model that is altered and sealed again never crashes the engine", {
    withr::local_seed(1)
    batch <- rep(1:2, 60)
    changes <- list(
        function(v) v[-1], function(v) c(v, v), rev,
        function(v) if (is.raw(v)) !v else if (is.numeric(v)) v + 1000L else NA
    )
    fails <- function(code) {
        inherits(suppressWarnings(try(code, silent = TRUE)), "try-error")
    }
    outcomes <- NULL
    for (fit in list(quickFit(batch = batch), paperFit())) {
        content <- unclass(fit$model)
        content[c("format_version", "checksum")] <- NULL
        new <- if (fit$recipe == "fast") c(1, 2, 3, 3)
        native <- names(content) %in% c("engine", "role", "codes", "design")
        for (at in Filter(function(at) native[at[1]], leaves(content))) {
            if (is.null(content[[at]])) next
            altered <- content
            altered[[at]] <- sample(changes, 1)[[1]](content[[at]])
            fit$model <- seal(altered)
            x <- SIM$counts[, 1:4]
            outcomes <- c(outcomes,
                fails(predict(fit, x, "novelty", batch = new)),
                fails(predict(fit, x, "expression", batch = new)),
                fails(predict(fit, type = "dropout"))
            )
        }
    }
    expect_gt(mean(outcomes), 0.4)
})

test_that("a model saved as text is not damaged", {
    for (fit in list(quickFit(batch = rep(1:2, 60)), paperFit())) {
        expect_identical(
            predict(throughText(fit), type = "dropout"),
            predict(fit, type = "dropout")
        )
    }
    # Quantiles of the engine's numbers often lie midway between two floats.
    floats <- unpackFloats(packFloats(1 + sin(1:400)^2))
    midway <- list((floats[1:200] + floats[201:400]) / 2)
    expect_identical(checksum(throughText(midway)), checksum(midway))
})

FIXTURES <- c(
    "fast", "paper", "design", "runs", "logged", "logged-paper", "subset",
    "sketch", "experiment"
)

test_that("models of format 2 keep their results, but for novelty", {
    for (case in readCases(FIXTURES, 2)) {
        kept <- setdiff(names(case$predicted), "novelty")
        expect_predicts_as_saved(case, kept)
        expect_output(print(case$fit), "VASC map of")
    }
})

test_that("the newer functions take a model of format 2", {
    for (case in readCases(c("fast", "design", "sketch", "paper"), 2)) {
        fit <- case$fit
        n <- ncol(case$x)
        label <- simulateCells(n, 40, seed = 1)$cells$label
        groups <- findGroups(fit)
        expect_length(groups, n)
        expect_true(all(is.finite(inferTime(fit, 1:3))))
        expect_gt(nrow(rankGenes(fit, case$x, by = label)), 0)
        if (fit$recipe == "paper") next
        found <- transferLabels(
            fit, case$x, label, batch = case$arguments$batch,
            covariates = case$arguments$covariates
        )
        expect_gt(mean(found$nearest == label), 0.9)
    }
})

test_that("models of format 3 give the results that they were saved with", {
    cases <- readCases(c(FIXTURES, "labels"), 3)
    for (case in cases) expect_predicts_as_saved(case)
    found <- transferLabels(cases$labels$fit, cases$labels$x)
    expect_gt(mean(found$nearest == cases$labels$arguments$labels), 0.9)
})

resumeCase <- function(case, path) {
    saveRDS(case$checkpoint, path)
    control <- do.call(vascControl, c(case$settings, checkpoint = path))
    do.call(vasc, c(list(case$x, control = control), case$arguments))
}

test_that("checkpoints resume where their trainer is unchanged", {
    for (case in c(readCases("paper", 2), readCases(c("fast", "paper"), 3))) {
        resumed <- resumeCase(case, withr::local_tempfile())
        expect_identical(resumed$history[1:5, ], case$fit$history[1:5, ])
        expect_equal(resumed$history, case$fit$history, tolerance = 1e-3)
        expect_equal(resumed$latent, case$fit$latent, tolerance = 0.05)
    }
})

test_that("format 2's default checkpoint is verified, kept and announced", {
    case <- readCase("fast", 2)
    path <- withr::local_tempfile()
    expect_message(resumeCase(case, path), "starts afresh")
    expect_identical(readRDS(path), case$checkpoint)
    case$checkpoint$state$progress$step <- 1
    expect_error(resumeCase(case, path), "damaged")
})
