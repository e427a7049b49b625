# The address of every leaf of a nested list.
leaves <- function(x, at = integer()) {
    if (!is.list(x)) return(list(at))
    unlist(lapply(seq_along(x), function(i) leaves(x[[i]], c(at, i))), FALSE)
}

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
    fit <- quickFit(batch = rep(1:2, 60))
    for (at in leaves(fit$model)) {
        changed <- fit
        value <- fit$model[[at]]
        if (length(value) == 0) next
        changed$model[[at]] <- value[-1]
        expect_error(predict(changed), "damaged")
    }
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
    outcomes <- NULL
    for (fit in list(quickFit(batch = batch), paperFit())) {
        content <- unclass(fit$model)
        content[c("format_version", "checksum")] <- NULL
        new <- if (fit$recipe == "fast") c(1, 2, 3, 3)
        native <- names(content) %in% c("engine", "role", "scores", "batches")
        for (at in Filter(function(at) native[at[1]], leaves(content))) {
            if (is.null(content[[at]])) next
            altered <- content
            altered[[at]] <- sample(changes, 1)[[1]](content[[at]])
            fit$model <- seal(altered)
            for (type in c("novelty", "expression")) {
                result <- suppressWarnings(try(silent = TRUE,
                    predict(fit, SIM$counts[, 1:4], type, batch = new)
                ))
                outcomes <- c(outcomes, inherits(result, "try-error"))
            }
        }
    }
    expect_gt(mean(outcomes), 0.4)
})

test_that("models and checkpoints of format 1 still open", {
    fixture <- function(name) test_path("fixtures", "format-1", name)
    given <- readRDS(fixture("given.rds"))
    for (recipe in c("fast", "paper")) {
        fit <- readRDS(fixture(paste0(recipe, "-model.rds")))
        case <- given[[recipe]]
        for (type in names(case$predicted)) {
            expect_equal(
                predict(
                    fit, given$counts[, 1:12], type, batch = case$batch[1:12]
                ),
                case$predicted[[type]], tolerance = 1e-3
            )
        }
        expect_output(print(fit), "VASC map of 60 cells")
        path <- withr::local_tempfile()
        file.copy(fixture(paste0(recipe, "-checkpoint.rds")), path)
        resumed <- quickFit(given$counts,
            recipe = recipe, batch = case$batch,
            settings = c(case$settings, checkpoint = path)
        )
        expect_identical(resumed$history[1:5, ], fit$history[1:5, ])
        expect_equal(resumed$embedding, fit$embedding, tolerance = 0.05)
    }
})
