GIVEN <- readRDS(fixturePath(1, "given"))
OLD <- c(
    readCases(version = 1, c(
        "batches", "runs", "logged", "logged-paper", "subset", "experiment"
    )),
    lapply(c(fast = "fast", paper = "paper"), function(recipe) {
        list(
            fit = readRDS(fixturePath(1, paste0(recipe, "-model"))),
            x = GIVEN$counts, arguments = list(batch = GIVEN[[recipe]]$batch),
            predicted = GIVEN[[recipe]]$predicted
        )
    })
)
OLD_LABELS <- simulateCells(60, 40, seed = 1)$cells$label
KEPT <- c("embedding", "expression", "dropout")

oldCheckpoint <- function(recipe, frame = parent.frame()) {
    path <- withr::local_tempfile(.local_envir = frame)
    file.copy(fixturePath(1, paste0(recipe, "-checkpoint")), path)
    path
}

resumeOld <- function(path, recipe = "paper", seed = NULL, ...) {
    settings <- utils::modifyList(GIVEN[[recipe]]$settings, list(...))
    quickFit(
        GIVEN$counts, recipe = recipe, batch = GIVEN[[recipe]]$batch,
        seed = seed, settings = c(settings, checkpoint = path)
    )
}

test_that("an old model gives its old results, and its map as latent space", {
    for (case in OLD) {
        expect_predicts_as_saved(case, KEPT)
        opened <- openFit(case$fit)
        expect_identical(opened$model$format_version, FORMAT_VERSION)
        expect_identical(openFit(opened), opened)
        expect_identical(predict(case$fit, type = "latent"), case$fit$embedding)
        batch <- case$arguments$batch
        expect_identical(
            predict(case$fit, case$x, "latent", batch = batch),
            predict(case$fit, case$x, batch = batch)
        )
    }
})

test_that("an old model is described, scored, ranked against and drawn", {
    for (case in OLD) {
        fit <- case$fit
        expect_output(print(fit), "VASC map of 60 cells in . dimensions[.]")
        expect_identical(
            scoreEmbedding(fit, OLD_LABELS),
            scoreEmbedding(fit$embedding, OLD_LABELS)
        )
        ranked <- rankGenes(fit, case$x, normalise = FALSE)
        expect_equal(
            ranked$rho_VASC1[ranked$gene == "gene5"],
            cor(case$x["gene5", ], fit$embedding[, 1], method = "spearman")
        )
        drawn <- plot(fit, colour_by = "gene5", data = case$x, zoom = FALSE)
        expect_setequal(ggplot2::layer_data(drawn)$x, fit$embedding[, 1])
        expect_true(all(fit$history$loss %in% plotHistory(fit)$data$value))
    }
})

test_that("an old model's surface is its decoder's", {
    for (case in OLD[c("logged", "runs")]) {
        fit <- openFit(case$fit)
        surface <- decodeAt(fit, fit$embedding, NULL, "dropout")
        expect_lt(max(abs(surface - case$predicted$dropout)), 1e-4)
        expect_gt(nrow(ggplot2::layer_data(plotSurface(case$fit, "gene5"))), 99)
    }
})

test_that("an old model labels cells, with absent genes and in new batches", {
    for (case in OLD) {
        for (x in list(case$x, case$x[-c(4, 14, 24), ])) {
            batch <- case$arguments$batch
            moved <- predict(case$fit, x, batch = batch) - case$fit$embedding
            spread <- sum(apply(case$fit$embedding, 2, var))
            expect_lt(mean(rowSums(moved^2)), 0.2 * spread)
            found <- transferLabels(case$fit, x, OLD_LABELS, k = 3)
            expect_lt(mean(is.na(found$label)), 0.1)
            if (case$fit$recipe == "paper") next
            expect_gt(mean(found$nearest == OLD_LABELS), 0.95)
            map <- predict(case$fit, x, batch = rep(c("p", "q"), 30))
            near <- cpp_nearest(case$fit$embedding, map, 1, 1)$index
            expect_gt(mean(OLD_LABELS[near] == OLD_LABELS), 0.95)
        }
    }
})

test_that("an old model decodes cells as one of its batches", {
    case <- OLD$batches
    as_b <- predict(case$fit, type = "expression", as_batch = "b")
    changed <- colSums(abs(as_b - case$predicted$expression) > 1e-4) > 0
    expect_equal(unname(changed), case$arguments$batch != "b")
})

test_that("an old model flags unseen cells, and not known ones", {
    for (case in OLD) {
        batch <- case$arguments$batch
        known <- predict(case$fit, case$x, "novelty", batch = batch)
        expect_lte(sum(known > 3), 4)
        odd <- `rownames<-`(case$x, rev(rownames(case$x)))
        unseen <- predict(case$fit, odd, "novelty", batch = batch)
        expect_gt(mean(unseen > 3), 0.8)
    }
})

test_that("an old model in an object is found, also in a part of it", {
    skip_if_not_installed("SingleCellExperiment")
    some <- OLD$experiment$object[, 20:1]
    expected <- SingleCellExperiment::reducedDim(some, "VASC")
    expect_lt(max(abs(predict(getVASC(some), some) - expected)), 1e-4)
    expect_equal(getVASC(some)$latent[20:1, ], expected, ignore_attr = TRUE)
})

test_that("an old model saved as text opens, and a damaged one does not", {
    for (case in OLD) {
        case$fit <- throughText(case$fit)
        expect_predicts_as_saved(case, KEPT)
    }
    for (case in OLD[c("batches", "paper")]) expect_any_change_refused(case$fit)
})

test_that("the published recipe's old checkpoint takes the released steps", {
    released <- OLD$paper$fit
    path <- oldCheckpoint("paper")
    for (every in c(5, 1, 1)) {
        resumed <- resumeOld(path, checkpoint_every = every)
        expect_identical(resumed$history$kl[1:5], released$history$kl[1:5])
        expect_equal(
            resumed$history$loss, released$history$loss, tolerance = 1e-6
        )
        expect_lt(max(abs(resumed$embedding - released$embedding)), 1e-5)
        expect_false(resumed$settings$per_million)
    }
    expect_identical(readRDS(path)$format_version, FORMAT_VERSION)
})

test_that("it is refused for a fit that differs from what it recorded", {
    path <- oldCheckpoint("paper")
    expect_error(resumeOld(path, per_million = TRUE), "in \"per_million\"")
    expect_error(resumeOld(path, dropout = 0.1), "in \"dropout\"")
    expect_error(resumeOld(path, seed = 2), "in \"seed\"")
    expect_error(resumeOld(path, "fast"), "differs in \"recipe\"")
})

test_that("the old default's checkpoint is verified and kept, but not used", {
    path <- oldCheckpoint("fast")
    before <- tools::md5sum(path)
    expect_message(fit <- resumeOld(path, "fast"), "starts afresh")
    expect_identical(tools::md5sum(path), before)
    expect_identical(fit, resumeOld(NULL, "fast", seed = 1))
})

test_that("an old checkpoint that has changed is refused", {
    for (recipe in c("fast", "paper")) {
        path <- oldCheckpoint(recipe)
        saved <- readRDS(path)
        saved$state$step <- saved$state$step + 1
        saveRDS(saved, path)
        expect_error(resumeOld(path, recipe), "damaged")
    }
})
