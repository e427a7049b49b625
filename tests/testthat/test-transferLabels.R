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
    force <- function(cells) {
        x <- sim$counts[, cells, drop = FALSE]
        transferLabels(fit, x, label[train], max_novelty = Inf)
    }
    expect_identical(force(unseen)$label, odd$nearest)
    expect_false(is.na(force(which(unseen)[1])$label))
    expect_error(transferLabels(fit, known, label), "`labels`")
})

test_that("matches, novelty and votes agree with the plain-R version", {
    withr::local_seed(1)
    # Groups of one size take no novelty from each other.
    away <- c(t(sapply(split(which(!HOME), TYPE[!HOME]), head, 40)))
    x <- TISSUE$counts[, away]
    group <- TYPE[away]
    kinds <- rep_len(1:4, sum(TRAIN))
    like <- c(match(1:3, TYPE[TRAIN]), which(TYPE[TRAIN] == 1)[2])
    model <- withKnownStates(REFERENCE$model, kinds, like, 0.2)
    options <- modifyList(model$engine$novelty, list(evidence = 3))
    # These give four states, and a group for each type.
    options$groups_per_root <- 3.5 / sqrt(sum(TRAIN))
    model$engine$novelty <- options
    size <- sum(TRAIN)
    cells <- rep_len(seq_along(group), size)
    x <- x[, cells]
    group <- group[cells]

    resources <- newResources(1, NULL)
    query <- placeQuery(
        model, modelSource(model, x), list(), NA, FALSE, resources
    )
    query$placed$latent <- cornersFor(group, ncol(REFERENCE$latent), 0.2)
    labels <- factor(sample(c(letters[1:3], NA), sum(TRAIN), TRUE))
    found <- judgeBatches(
        query, list(seq_len(size)), model, resources,
        votersOf(model, labels, 7), TRUE
    )[[1]]

    used <- modelledRows(model)
    decoded <- 2^predict(REFERENCE, type = "expression")[used, like] - 1
    matches <- referenceMatches(as.matrix(x[used, ]), group, decoded, options)
    expect_equal(found$novelty, matches$novelty[group], tolerance = 1e-3)
    expect_gt(diff(range(found$novelty)), 3)
    shares <- referenceVotes(
        query$placed$latent, matches$misfit[, group],
        t(unpackFloats(model$engine$atlas$latent)), kinds, labels, 7, options
    )
    expect_equal(found$shares, shares, tolerance = 1e-2)
    expect_equal(
        found$confidence, apply(shares, 1, max) * 2^-(found$novelty / 3)^2,
        tolerance = 1e-2
    )
})

test_that("a model's own labels are used, also after it is saved", {
    labels <- factor(letters[TYPE[TRAIN]], c("c", "b", "a"), ordered = TRUE)
    fit <- throughText(quickFit(TISSUE$counts[, TRAIN], labels = labels))
    x <- TISSUE$counts[, HELD]
    found <- transferLabels(fit, x)
    expect_identical(found, transferLabels(fit, x, labels))
    expect_identical(levels(found$label), levels(labels))
    expect_true(is.ordered(found$label))
    expect_gt(mean(found$nearest == letters[TYPE[HELD]]), 0.95)
    expect_error(transferLabels(REFERENCE, x), "`labels` must be given")
})

test_that("probabilities follow their cells through interleaved batches", {
    x <- TISSUE$counts[, HELD]
    labels <- factor(TYPE[TRAIN], 0:3)
    batch <- rep_len(c("q", "p", "r"), ncol(x))
    found <- labelsFor(x, labels, batch = batch, probabilities = TRUE)
    shares <- found$probabilities
    expect_identical(dimnames(shares), list(colnames(x), levels(labels)))
    expect_equal(unname(rowSums(shares)), rep(1, ncol(x)), tolerance = 1e-5)
    expect_equal(max.col(shares, "first"), as.integer(found$nearest))
    expect_gt(shareRight(found, HELD), 0.94)
    one <- labelsFor(x[, batch == "p"], labels, probabilities = TRUE)
    expect_equal(found[batch == "p", ], one, tolerance = 1e-4)
    expect_identical(found, labelsFor(
        x, labels, batch = batch, probabilities = TRUE, n_threads = 2
    ))
})

test_that("numbers that are not whole are averaged, and NaN is no label", {
    x <- TISSUE$counts[, HELD]
    time <- TYPE[TRAIN] + sin(seq_len(sum(TRAIN))) / 10
    found <- labelsFor(x, replace(time, 1:50, NaN))
    expect_lt(median(abs(found$label - TYPE[HELD]), na.rm = TRUE), 0.05)
    expect_gt(median(found$confidence), 0.9)
    whole <- labelsFor(x, replace(TYPE[TRAIN], 1:50, NaN))
    expect_identical(levels(whole$label), c("1", "2", "3"))
    expect_error(labelsFor(x, time, probabilities = TRUE), "`probabilities`")
    expect_error(labelsFor(x, time * NaN), "not all NA")
})

test_that("a few labelled cells are enough, also outside the sketch", {
    x <- TISSUE$counts[, TRAIN]
    fit <- vasc(x, seed = 1, control = vascControl(max_cells = 200))
    outside <- setdiff(seq_len(ncol(x)), trainedCells(fit$model))
    few <- unlist(lapply(split(outside, TYPE[TRAIN][outside]), head, 2))
    labels <- replace(TYPE[TRAIN], -few, NA)
    found <- transferLabels(fit, TISSUE$counts[, HELD], labels)
    expect_gt(shareRight(found, HELD), 0.94)
    fit$latent[] <- rev(fit$latent)
    expect_identical(transferLabels(fit, TISSUE$counts[, HELD], labels), found)
})

test_that("bulk profiles are refused as a reference", {
    bulk <- sapply(1:12, function(i) Matrix::rowSums(TISSUE$counts[, i + 0:9]))
    fit <- quickFit(bulk)
    expect_error(transferLabels(fit, TISSUE$counts, letters[1:12]), "bulk")
})

test_that("twenty cells from another lab are labelled", {
    cells <- which(!HOME & TYPE < 4)[1:20]
    expect_gt(shareRight(labelsFor(TISSUE$counts[, cells]), cells), 0.85)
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

test_that("within one lab, a cell line that the reference lacks is novel", {
    d <- sharedSet("cellbench_celseq2_5cl")
    label <- as.character(d$cells$label)
    flagged <- vapply(unique(label), function(line) {
        old <- label != line & seq_along(label) %% 3 > 0
        fit <- vasc(d$expr[, old], seed = 1)
        found <- transferLabels(fit, d$expr[, !old], label[old])$label
        tapply(is.na(found), label[!old] == line, mean)
    }, numeric(2))
    expect_gt(mean(flagged["TRUE", ]), 0.55)
    expect_lt(mean(flagged["FALSE", ]), 0.05)
})

test_that("progenitors are novel, also those that fall into small groups", {
    old <- sharedSet("pbmc3k")
    new <- sharedSet("zheng_pbmc_facs")
    x <- new$expr[, new$cells$label == "CD34+"]
    # The sort let some mature cells through.
    stem <- x["PRSS57", ] + x["SPINK2", ] > 1 & x["LYZ", ] == 0
    passed <- vapply(1:3, function(seed) {
        found <- transferLabels(vasc(old$expr, seed = seed), x, old$cells$label)
        mean(found$novelty[stem] < 2)
    }, 0)
    expect_lt(mean(passed), 0.05)
})

test_that("a few platelets do not decide whether other cells get labels", {
    old <- sharedSet("pbmc3k")
    new <- sharedSet("kang_ifnb")
    withheld <- vapply(1:6, function(seed) {
        fit <- vasc(old$expr[, 1:2000], seed = seed)
        found <- transferLabels(fit, new$expr, old$cells$label[1:2000])
        mean(is.na(found$label))
    }, 0)
    expect_lt(max(withheld), 0.25)
})

test_that("a far protocol's known cells are labelled", {
    d <- sharedSet("heart_2protocols")
    label <- as.character(d$cells$label)
    old <- d$cells$batch == "10x" & !is.na(label)
    new <- d$cells$batch != "10x" & !is.na(label)
    fit <- vasc(d$expr[, old], seed = 1)
    found <- transferLabels(fit, d$expr[, new], label[old])$label
    known <- label[new] %in% label[old]
    expect_gt(mean((found == label[new])[known] %in% TRUE), 0.7)
})

test_that("another donor's known cells are labelled, and a new type is not", {
    d <- sharedSet("baron_human_subset")
    label <- as.character(d$cells$label)
    shares <- mapply(function(donor, seed) {
        new <- d$cells$batch == donor
        old <- !new & label != "gamma"
        fit <- vasc(d$expr[, old], seed = seed)
        found <- transferLabels(fit, d$expr[, new], label[old])$label
        known <- label[new] != "gamma"
        right <- (found == label[new])[known] %in% TRUE
        c(right = mean(right), flagged = mean(is.na(found[!known])))
    }, rep(unique(d$cells$batch), each = 2), 1:2)
    expect_gt(mean(shares["right", ]), 0.92)
    expect_gt(mean(shares["flagged", ]), 0.9)
})
