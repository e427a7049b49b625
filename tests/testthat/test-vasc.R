test_that("both recipes separate simulated types", {
    fit <- vasc(SIM$counts, seed = 1)
    expect_equal(dimnames(fit$embedding), list(
        colnames(SIM$counts), c("VASC1", "VASC2")
    ))
    expect_gt(scoreEmbedding(fit, SIM$cells$label)[["nmi"]], 0.95)
    label <- rep(1:3, 30)
    markers <- outer(rep(1:3, 400), label, `==`)
    paper <- quickFit(
        as.matrix(randomCounts(1200, 90)) + 50 * markers, recipe = "paper",
        settings = list(max_epochs = 100)
    )
    expect_gt(nearestAgreement(paper$embedding, label), 0.95)
    expect_equal(paper$history$epoch, 1:100)
    expect_lt(paper$history$loss[100], paper$history$loss[1])
})

test_that("the default recipe maps real cells", {
    d <- sharedSet("baron_mouse1")
    fit <- vasc(d$expr, seed = 1)
    expect_gt(nearestAgreement(fit$embedding, d$cells$label), 0.95)
})

test_that("the embryo map follows stage, lineage and time", {
    d <- sharedSet("petropoulos")
    map <- vasc(d$expr, seed = 1)$embedding
    expect_gt(nearestAgreement(map, d$cells$label), 0.9)
    expect_gt(nearestAgreement(map, d$cells$lineage), 0.87)
    expect_gt(max(abs(cor(map, d$cells$pseudotime, method = "spearman"))), 0.9)
})

test_that("the published recipe's settings follow the number of cells", {
    at <- function(n) resolveSettings("paper", vascControl(), 2, n)
    expect_equal(c(at(150)$batch_size, at(151)$batch_size), c(32, 256))
    expect_equal(c(at(1000)$variance, at(1001)$variance), c("fixed", "learned"))
    expect_equal(at(1001)$temperature, "annealed")
})

test_that("the history holds the loss's parts, each with its weight", {
    firstEpoch <- function(fitWith, ...) {
        fitWith(settings = list(max_epochs = 1, learning_rate = 1e-12, ...))
    }
    fit <- firstEpoch(paperFit)
    weights <- unpackFloats(modelEngine(fit$model)$first$layer$weight)
    expect_equal(fit$history$l1, 0.01 * sum(abs(weights)), tolerance = 1e-4)
    for (fitWith in list(quickFit, paperFit)) {
        once <- firstEpoch(fitWith, kl_weight = 1)$history
        twice <- firstEpoch(fitWith, kl_weight = 2)$history
        expect_gt(once$kl, 0)
        expect_equal(twice$loss - once$loss, once$kl, tolerance = 1e-3)
        expect_equal(twice$reconstruction, once$reconstruction)
    }
})

test_that("the published recipe scales counts, and only counts, to a million", {
    x <- as.matrix(SIM$counts)
    cpm <- 1e6 * proportions(x, 2)
    as_given <- list(per_million = FALSE)
    fit <- paperFit(x)
    expect_equal(fit$embedding, paperFit(cpm)$embedding, tolerance = 1e-4)
    expect_equal(predict(fit, 3 * x), fit$embedding, tolerance = 1e-4)
    expect_equal(
        paperFit(x, settings = as_given)$embedding,
        paperFit(log2(1 + x), logged = TRUE)$embedding, tolerance = 1e-4
    )
    expect_identical(
        paperFit(1.5 * x)$embedding,
        paperFit(1.5 * x, settings = as_given)$embedding
    )
})

test_that("the temperature is renewed every 100 epochs, down to a half", {
    after <- function(epochs) {
        paperFit(SIM$counts[1:20, 1:8] + 1, settings = list(
            temperature = "annealed", max_epochs = epochs, min_epochs = epochs
        ))$model$engine$readout$gated$temperature
    }
    expect_equal(
        vapply(c(100, 101, 250, 2500), after, 0),
        c(1, exp(-0.03), exp(-0.06), 0.5), tolerance = 1e-6
    )
})

test_that("training stops at the first check whose mean loss gains little", {
    fit <- paperFit(settings = list(
        max_epochs = 5000, min_epochs = 30, check_every = 10,
        learning_rate = 1e-3
    ))
    n <- nrow(fit$history)
    checks <- seq(30, n, by = 10)
    meanUpTo <- function(epoch) mean(fit$history$loss[epoch - 9:0])
    gain <- vapply(checks - 10, meanUpTo, 0) - vapply(checks, meanUpTo, 0)
    expect_equal(fit$stopped, "converged")
    expect_equal(checks[gain < 1], n)
    expect_output(print(fit), "stopped falling")
    expect_equal(paperFit()$stopped, "max_epochs")
})

test_that("the thread count and the block size change nothing", {
    sim <- simulateCells(700, 1200, n_batches = 2, seed = 1)
    for (fitWith in list(
        function(...) quickFit(sim$counts, batch = sim$cells$batch, ...),
        function(...) paperFit(sim$counts, ...)
    )) {
        one <- fitWith(n_threads = 1)
        expect_identical(fitWith(n_threads = 2), one)
        expect_identical(fitWith(n_threads = 4), one)
        expect_identical(fitWith(settings = list(block_size = 33)), one)
    }
})

test_that("an explicit seed leaves R's generator alone, and NULL uses it", {
    withr::local_seed(5)
    before <- .Random.seed
    fit <- quickFit(seed = 3)
    predict(fit, SIM$counts, type = "novelty")
    expect_identical(.Random.seed, before)
    drawn <- withr::with_seed(2, quickFit(seed = NULL))
    expect_identical(withr::with_seed(2, quickFit(seed = NULL)), drawn)
    expect_identical(quickFit(seed = drawn$seed), drawn)
    expect_false(identical(fit$embedding, drawn$embedding))
    expect_s3_class(quickFit(seed = -5), "vasc")
})

test_that("a forked child gives the parent's result", {
    skip_on_os("windows")
    parent <- quickFit(n_threads = 2)
    children <- parallel::mclapply(1:2, function(i) quickFit(n_threads = 2),
        mc.cores = 2
    )
    expect_identical(children, list(parent, parent))
})

test_that("one thread means one core, whatever the BLAS", {
    x <- simulateCells(600, 800, seed = 1)$counts
    used <- system.time(vasc(x, seed = 1, n_threads = 1))
    expect_lt(used[["user.self"]], 1.3 * used[["elapsed"]] + 0.1)
})

test_that("snapshots hold the map at chosen epochs, and change nothing", {
    for (fitWith in list(quickFit, paperFit)) {
        fit <- fitWith(settings = list(keep_epochs = c(1, 4, 99)))
        expect_named(fit$snapshots, c("1", "4"))
        expect_identical(fit$snapshots[["4"]], fit$embedding)
        expect_false(identical(fit$snapshots[["1"]], fit$embedding))
        expect_identical(fit$embedding, fitWith()$embedding)
    }
})

test_that("a diverged or collapsed fit is an error with the remedy", {
    for (recipe in c("fast", "paper")) {
        for (rate in c(1, 1e3, 1e6)) {
            expect_error(
                quickFit(recipe = recipe, settings = list(
                    learning_rate = rate, max_epochs = 20
                )),
                "(diverged|collapsed to a point)\\. Lower the learning rate"
            )
        }
    }
})

test_that("progress shows the epoch, the loss and the time left", {
    withr::local_options(
        cli.progress_show_after = 0, cli.dynamic = FALSE,
        cli.progress_handlers_only = "cli"
    )
    said <- paste(capture_messages(quickFit(verbose = TRUE)), collapse = "")
    expect_match(said, "not yet logs")
    expect_match(said, "epoch \\d/4 \\| loss .* left")
    expect_silent(quickFit(verbose = FALSE))
})

test_that("bad arguments are named", {
    bad <- list(
        ncomponents = 0, ncomponents = 1e6, recipe = "slow", n_runs = 1.5,
        seed = "a", n_threads = 0, device = "tpu", control = list(),
        transposed = NA, logged = "no", verbose = 1, subset_row = 1e9,
        BPPARAM = 2, batch = 1:3, covariates = 1:3
    )
    for (i in seq_along(bad)) {
        expect_error(do.call(vasc, c(list(SIM$counts), bad[i])), names(bad)[i])
    }
    expect_error(vasc(SIM$counts, max_epochs = 3), "max_epochs.*vascControl")
    expect_error(paperFit(batch = SIM$cells$label), "no `batch`")
    expect_error(paperFit(covariates = 1:120), "no `covariates`")
    expect_error(
        quickFit(settings = list(temperature = "fixed")), "no setting"
    )
    expect_error(paperFit(settings = list(n_pcs = 5)), "no setting \"n_pcs\"")
    for (name in names(formals(vascControl))) {
        expect_error(do.call(vascControl, setNames(list(-1), name)), name)
    }
    expect_error(vascControl(encoder = 1e5), "8,192")
})
