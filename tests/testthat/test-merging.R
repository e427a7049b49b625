TWO <- simulateCells(800, 400, 4, n_batches = 2, batch_effect = 0.5, seed = 2)
PLAIN <- simulateCells(800, 400, 4, seed = 3)

sharedNeighbours <- function(a, b) {
    near <- lapply(list(a, b), neighboursIn)
    mean(vapply(seq_len(nrow(a)), function(i) {
        mean(near[[1]][i, ] %in% near[[2]][i, ])
    }, 0))
}

test_that("the table of batches gives the mixing that can be measured", {
    batch <- TWO$cells$batch
    expect_silent(fit <- vasc(TWO$counts, batch = batch, seed = 1))
    expect_setequal(fit$batches$batch, levels(batch))
    expect_equal(fit$batches$cells, c(400, 400))
    expect_equal(fit$batches$set, c(1, 1))
    found <- tapply(otherShare(fit$latent, batch), batch, mean) / (400 / 799)
    expect_equal(
        fit$batches$after, pmin(1, as.vector(found[fit$batches$batch]))
    )
    expect_lt(max(fit$batches$before), 0.1)
    expect_gt(min(fit$batches$after), 0.85)
    expect_null(quickFit()$batches)
})

test_that("a strength of 0 moves no cell, now or later", {
    batch <- TWO$cells$batch
    expect_silent(
        fit <- quickFit(TWO$counts, batch = batch, batch_strength = 0)
    )
    expect_length(fit$model$engine$corrections$design, 0)
    expect_lt(max(fit$batches$after), 0.2)
    renamed <- predict(fit, TWO$counts, "latent", batch = as.integer(batch))
    expect_lt(max(abs(renamed - fit$latent)), 1e-3)
    expect_error(quickFit(batch_strength = -1), "`batch_strength`")
})

test_that("batches of different types stay apart, unless the user insists", {
    keep <- as.integer(PLAIN$cells$label) <= 2
    type <- droplevels(PLAIN$cells$label[keep])
    fitWith <- function(...) {
        vasc(PLAIN$counts[, keep], batch = type, seed = 1, ...)
    }
    expect_warning(fit <- fitWith(), "not merged.*`batch_strength`")
    expect_equal(fit$batches$set, 1:2)
    expect_equal(mean(otherShare(fit$latent, type)), 0)
    expect_output(print(fit), "stay\\s+apart")
    expect_gt(min(fitWith(batch_strength = 100)$batches$after), 0.5)
})

test_that("each type's donors are merged, and the types are not", {
    keep <- as.integer(TWO$cells$label) <= 2
    cells <- TWO$cells[keep, ]
    x <- simulateCells(
        800, 400, 4, n_batches = 2, batch_effect = 0.15, seed = 2
    )$counts[, keep]
    fit <- suppressWarnings(
        vasc(x, batch = paste(cells$label, cells$batch), seed = 1)
    )
    expect_equal(as.vector(table(fit$batches$set)), c(2, 2))
    expect_gt(mean(otherShare(fit$latent, cells$batch)), 0.4)
    expect_equal(mean(otherShare(fit$latent, cells$label)), 0)
})

test_that("the fractions of a sorted sample are left where they are", {
    type <- PLAIN$cells$label
    for (wanted in levels(type)[1:2]) {
        sorted <- type == wanted | seq_along(type) %% 20 == 0
        expect_warning(
            fit <- vasc(PLAIN$counts, batch = sorted, seed = 1), "in part"
        )
        expect_equal(mean(otherShare(fit$latent, type)), 0)
    }
})

test_that("random batches change less than another seed does", {
    fitWith <- function(...) vasc(PLAIN$counts, ...)$latent
    plain <- fitWith(seed = 1)
    least <- sharedNeighbours(plain, fitWith(seed = 2))
    for (n in c(2, 20)) {
        batch <- withr::with_seed(n, sample(n, 800, TRUE))
        expect_gt(
            sharedNeighbours(plain, fitWith(batch = batch, seed = 1)), least
        )
    }
})

test_that("the order of batches and of variables changes nothing", {
    batch <- data.frame(donor = TWO$cells$batch, kit = 1:800 %% 3)
    cycle <- sin(1:800)
    fitWith <- function(cells, variables) {
        fit <- quickFit(
            TWO$counts[, cells], batch = batch[cells, variables],
            covariates = cycle[cells]
        )
        fit$latent[colnames(TWO$counts), ]
    }
    usual <- fitWith(1:800, 1:2)
    expect_identical(fitWith(1:800, 2:1), usual)
    expect_lt(max(abs(fitWith(order(-xtfrm(batch$donor)), 1:2) - usual)), 1e-4)
})

test_that("a planted shift is found, whatever the composition", {
    withr::local_seed(1)
    type <- as.integer(PLAIN$cells$label)
    batch <- 1 + (runif(800) < c(0.1, 0.4, 0.6, 0.9)[type])
    x <- as.matrix(PLAIN$counts)
    x[1:60, batch == 2] <- 3 * x[1:60, batch == 2]
    fit <- vasc(x, batch = batch, seed = 1)
    scores <- t(unpackFloats(fit$model$engine$reference))
    means <- rowsum(scores, paste(type, batch)) / c(t(table(type, batch)))
    left <- rowSums((means[c(1, 3, 5, 7), ] - means[c(2, 4, 6, 8), ])^2)
    expect_lt(max(left), 0.1 * min(dist(means[c(1, 3, 5, 7), ]))^2)
})

test_that("labels sharpen close types, and shuffled ones do no harm", {
    d <- sharedSet("kang_ifnb")
    label <- as.character(d$cells$label)
    given <- seq_along(label) %% 3 == 0
    agreement <- function(labels) {
        fit <- vasc(d$expr, batch = d$cells$batch, labels = labels, seed = 1)
        1 - mean(otherShare(fit$latent[!given, ], label[!given]))
    }
    without <- agreement(NULL)
    expect_gt(agreement(replace(label, !given, NA)), without + 0.005)
    shuffled <- withr::with_seed(1, sample(label))
    expect_gt(agreement(replace(shuffled, !given, NA)), without - 0.01)
})

test_that("labels without batches are only kept", {
    fit <- quickFit(labels = SIM$cells$label)
    expect_identical(fit$latent, quickFit()$latent)
})

test_that("one real type is merged across conditions, but two types are not", {
    d <- sharedSet("kang_ifnb")
    fitOf <- function(cells, batch) {
        vasc(d$expr[, cells], batch = as.character(batch[cells]), seed = 1)
    }
    monocytes <- fitOf(grepl("Mono", d$cells$label), d$cells$batch)
    expect_gt(min(monocytes$batches$after), 0.6)
    two <- d$cells$label %in% c("B", "CD14 Mono") & d$cells$batch == "CTRL"
    expect_warning(fit <- fitOf(two, d$cells$label), "not merged")
    expect_lt(max(fit$batches$after), 0.1)
})

test_that("true labels join protocols that nothing else does", {
    sets <- lapply(c("pbmc3k", "teaseq_pbmc"), sharedSet)
    genes <- intersect(rownames(sets[[1]]$expr), rownames(sets[[2]]$expr))
    x <- unnamed(do.call(cbind, lapply(sets, function(d) d$expr[genes, ])))
    batch <- rep(1:2, vapply(sets, function(d) ncol(d$expr), 0))
    named <- unlist(lapply(sets, function(d) as.character(d$cells$label)))
    label <- ifelse(grepl("Mono|DC", named), "myeloid", "T or NK")
    label[startsWith(named, "B")] <- "B"
    given <- seq_along(label) %% 3 == 0
    fitWith <- function(labels) {
        labels[!given] <- NA
        suppressWarnings(vasc(x, batch = batch, labels = labels, seed = 1))
    }
    expect_equal(fitWith(withr::with_seed(1, sample(label)))$batches$set, 1:2)
    fit <- fitWith(label)
    expect_equal(fit$batches$set, c(1, 1))
    asked <- batch == 2 & !given
    near <- cpp_nearest(fit$latent[batch == 1, ], fit$latent[asked, ], 1, 1)
    expect_gt(mean(label[near$index] == label[asked]), 0.95)
})
