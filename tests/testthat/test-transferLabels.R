TISSUE <- simulateCells(1200, 400, 4, n_batches = 2, seed = 3)
TYPE <- as.integer(TISSUE$cells$label)
HOME <- TISSUE$cells$batch == TISSUE$cells$batch[1]
TRAIN <- HOME & TYPE < 4 & seq_along(TYPE) > 120
HELD <- HOME & TYPE < 4 & !TRAIN
REFERENCE <- vasc(TISSUE$counts[, TRAIN], seed = 1)

labelsFor <- function(x, labels = TYPE[TRAIN], ...) {
    transferLabels(REFERENCE, x, labels, ...)
}

shareRight <- function(found, cells) {
    mean((found$label == TYPE[cells]) %in% TRUE)
}

test_that("an unseen type is novel and unlabelled; depth alone is not", {
    sim <- simulateCells(700, 400, 4, seed = 3)
    label <- sim$cells$label
    unseen <- label == levels(label)[4]
    train <- !unseen & seq_along(label) <= 500
    known <- sim$counts[, !unseen & !train]
    fit <- vasc(sim$counts[, train], seed = 1)
    for (x in list(known, thinCounts(known, 0.3))) {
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

test_that("another lab's known cells are labelled, and its new type is not", {
    found <- labelsFor(TISSUE$counts[, !HOME])
    known <- TYPE[!HOME] < 4
    expect_gt(shareRight(found[known, ], !HOME & TYPE < 4), 0.94)
    expect_gt(mean(is.na(found$label[!known])), 0.8)
    expect_identical(labelsFor(TISSUE$counts[, !HOME], block_size = 70), found)
})

test_that("a query of one type is not spread over the reference", {
    sorted <- !HOME & TYPE == 2
    expect_gt(mean(labelsFor(TISSUE$counts[, sorted])$nearest == 2), 0.95)
    unseen <- labelsFor(TISSUE$counts[, !HOME & TYPE == 4])
    expect_gt(mean(is.na(unseen$label)), 0.8)
})

test_that("any reference takes any query", {
    x <- TISSUE$counts[, TRAIN]
    n <- ncol(x)
    references <- list(
        quickFit(x, batch = list(a = 1:n %% 2, query = 1:n %% 3)),
        quickFit(x, batch = rep("query", n), covariates = sin(1:n)),
        quickFit(logNormalise(x), logged = TRUE), quickFit(x, ncomponents = 1)
    )
    away <- !HOME & TYPE < 4
    for (fit in references) {
        for (batch in list(NULL, seq_len(sum(away)) %% 2 + 5)) {
            found <- transferLabels(
                fit, TISSUE$counts[, away], TYPE[TRAIN], batch = batch
            )
            expect_gt(shareRight(found, away), 0.9)
        }
    }
    paper <- paperFit(x)
    found <- transferLabels(paper, x, TYPE[TRAIN], k = 1, max_novelty = Inf)
    expect_equal(shareRight(found, TRAIN), 1)
})

test_that("genes that a query lacks are not taken for zeros", {
    x <- TISSUE$counts[, HELD]
    highest <- order(-Matrix::rowSums(x))[1:40]
    for (rest in list(x[-highest, ], x[1:200, ])) {
        expect_gt(shareRight(labelsFor(rest), HELD), 0.94)
        expect_lt(mean(predict(REFERENCE, rest, "novelty") > 3), 0.06)
        expect_equal(
            predict(REFERENCE, rest, "dropout"),
            predict(REFERENCE, x, "dropout"), tolerance = 0.1
        )
    }
    x[highest, ] <- 0
    expect_gt(median(predict(REFERENCE, x, "novelty")), 3)
})

test_that("cells among unlabelled ones get no label", {
    x <- TISSUE$counts[, HELD]
    found <- labelsFor(x, replace(TYPE, TYPE == 1, NA)[TRAIN])
    expect_equal(is.na(found$nearest), logical(ncol(x)))
    expect_true(all(is.na(found$label[TYPE[HELD] == 1])))
    expect_gt(shareRight(found[TYPE[HELD] > 1, ], HELD & TYPE > 1), 0.94)
    sparse <- replace(TYPE, seq_along(TYPE) %% 8 > 0, NA)[TRAIN]
    expect_gt(shareRight(labelsFor(x, sparse), HELD), 0.9)
})

test_that("a query may have few cells, or none", {
    for (n in c(0, 1, 5)) {
        cells <- which(HELD)[seq_len(n)]
        found <- labelsFor(TISSUE$counts[, cells, drop = FALSE])
        expect_named(found, c("label", "nearest", "confidence", "novelty"))
        expect_identical(found$label, factor(TYPE[cells], 1:3))
    }
})

test_that("more voters than labelled cells are all of them", {
    labels <- replace(rep(NA, sum(TRAIN)), match(1:3, TYPE[TRAIN]), 1:3)
    found <- labelsFor(TISSUE$counts[, HELD], labels, k = 1000)
    expect_equal(as.integer(found$nearest), TYPE[HELD])
})

test_that("another donor's known cells are labelled, and a new type is not", {
    d <- sharedSet("baron_human_subset")
    label <- as.character(d$cells$label)
    for (donor in unique(d$cells$batch)) {
        new <- d$cells$batch == donor
        old <- !new & label != "gamma"
        fit <- vasc(d$expr[, old], seed = 1)
        found <- transferLabels(fit, d$expr[, new], label[old])$label
        known <- label[new] != "gamma"
        expect_gt(mean((found == label[new])[known] %in% TRUE), 0.92)
        expect_gt(mean(is.na(found[!known])), 0.9)
    }
})
