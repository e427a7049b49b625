MODES <- expand.grid(
    variance = c("fixed", "learned"), zero_inflation = c(TRUE, FALSE),
    tau = c(1, 0.5), stringsAsFactors = FALSE
)

paperTrace <- function(mode, x = randomCounts(131, 37), step = 4, ...) {
    settings <- utils::modifyList(list(
        encoder = c(35, 17, 9), decoder = c(7, 19, 67), batch_size = 21,
        optimiser = "adam", learning_rate = 3e-3
    ), list(...))
    do.call(traceStep, c(list(x, "paper", step), mode, settings))
}

FAST_MODES <- MODES[MODES$tau == 1, ]

fastTrace <- function(mode, x = randomCounts(151, 45), step = 6, ...) {
    settings <- utils::modifyList(list(
        encoder = c(33, 9), decoder = c(7, 19), batch_size = 19, n_pcs = 11,
        n_latent = 5, sampled_genes = 70, max_epochs = 1, dropout = 0.2
    ), list(...))
    do.call(traceStep, c(list(x, "fast", step), mode, settings))
}

someDesign <- function(n = 45, levels = 3) {
    newDesign(
        n, cbind(rep_len(seq_len(levels), n), rep_len(c(1L, 1L, 2L, 2L), n)),
        cbind(sin(1:n), cos(1:n))
    )
}

test_that("the published recipe's step matches the reference", {
    onEachTarget(function() {
        for (i in seq_len(nrow(MODES))) {
            expect_step_matches(paperTrace(MODES[i, ]))
        }
    })
})

test_that("the default recipe's step matches, with some genes or all", {
    onEachTarget(function() {
        for (i in seq_len(nrow(FAST_MODES))) {
            for (genes in c(70, 151)) {
                trace <- fastTrace(FAST_MODES[i, ], sampled_genes = genes)
                expect_length(trace$p$genes, genes)
                expect_true(all(expect_step_matches(trace)$loss > 0))
            }
        }
    })
})

test_that("steps match at the recipes' own sizes, over several tiles", {
    x <- randomCounts(1103, 290, density = 0.2)
    onEachTarget(function() {
        expect_step_matches(traceStep(x, "paper", 2, optimiser = "adam"))
        trace <- traceStep(x, "fast", 20, batch_size = 256)
        expect_gt(ncol(trace$p$target), 128)
        expect_step_matches(trace)
        expect_step_matches(
            traceStep(x, "fast", 20, sampled_genes = 1090, batch_size = 20)
        )
    })
})

test_that("steps match on random awkward shapes", {
    withr::local_seed(1)
    widths <- function() sample(3:70, sample(3, 1))
    onEachTarget(function() {
        for (i in 1:6) {
            n <- sample(6:200, 1)
            shape <- list(
                x = randomCounts(sample(2:300, 1), n, runif(1), i),
                mode = MODES[sample(nrow(MODES), 1), ], encoder = widths(),
                decoder = widths(), batch_size = sample(5:180, 1)
            )
            expect_step_matches(do.call(paperTrace, c(shape, list(
                step = ceiling(n / shape$batch_size) + sample(0:3, 1),
                ncomponents = sample(5, 1)
            ))))
            expect_step_matches(do.call(fastTrace, c(shape, list(
                step = sample(2:6, 1), n_latent = sample(2:20, 1),
                n_pcs = sample(2:40, 1), sampled_genes = sample(200, 1)
            ))))
        }
    })
})

test_that("steps match with covariates and with few or many batches", {
    onEachTarget(function() {
        for (levels in c(3, 35)) {
            design <- someDesign(levels = levels)
            trace <- fastTrace(MODES[2, ], design = design)
            expect_equal(nrow(trace$p$design), 2 + levels + 2)
            expect_step_matches(trace)
        }
    })
})

test_that("steps match on large counts, and on amounts that are not whole", {
    deep <- uneven <- randomCounts(151, 45)
    deep@x <- pmin(deep@x^4, 1e5)
    uneven@x <- uneven@x^1.5 + 0.3
    onEachTarget(function() {
        for (i in seq_len(nrow(FAST_MODES))) {
            expect_step_matches(fastTrace(FAST_MODES[i, ], deep))
            expect_step_matches(fastTrace(FAST_MODES[i, ], uneven))
        }
    })
})

test_that("no gradient passes the clip", {
    onEachTarget(function() {
        trace <- paperTrace(
            MODES[5, ], randomCounts(131, 37, 0.03), 60, learning_rate = 0.01
        )
        expect_gt(expect_step_matches(trace)$clipped, 10)
    })
})

test_that("the reference's counts are negative binomial, or dropped", {
    x <- 0:400
    chance <- function(zero_inflation) {
        exp(logCountChance(x, 7e-6, 1e6, log(c(0.1, 3)), zero_inflation))
    }
    drawn <- dnbinom(x, size = 3, mu = 7)
    dropped <- exp(-0.1 * 3^2)
    expect_equal(chance(FALSE), drawn)
    expect_equal(chance(TRUE), dropped * (x == 0) + (1 - dropped) * drawn)
})

test_that("the reference matches finite differences", {
    withr::local_seed(1)
    traces <- c(
        lapply(seq_len(nrow(MODES)), function(i) paperTrace(MODES[i, ])),
        lapply(1:4, function(i) fastTrace(MODES[i, ], design = someDesign()))
    )
    for (trace in traces) {
        net <- trace$before$value
        values <- unlist(net)
        slope <- unlist(referenceStep(net, trace$p)$gradient)
        owner <- rep(seq_along(arrays(net)), lengths(arrays(net)))
        lossAt <- function(v) sum(referenceStep(relist(v, net), trace$p)$loss)
        errors <- vapply(unique(owner), function(array) {
            # Weights at zero sit on the L1 penalty's corner.
            step <- 1e-7 * rnorm(length(values)) * (owner == array) *
                (abs(values) > 1e-5)
            change <- (lossAt(values + step) - lossAt(values - step)) / 2
            abs(change - sum(slope * step)) /
                max(sqrt(sum((slope * step)^2)), 1e-9)
        }, 0)
        expect_lt(max(errors), 1e-3)
    }
})

# The move for a rate of 1, at the fifth step.
expectedMove <- function(rule, g, mean, square) {
    switch(rule,
        rmsprop = g / (sqrt(0.9 * square + 0.1 * g^2) + 1e-8),
        scaled = g / (sqrt(0.99 * square + 0.01 * g^2) + 1e-8),
        adam = (0.9 * mean + 0.1 * g) / (1 - 0.9^5) * sqrt(1 - 0.99^5) /
            (sqrt(0.99 * square + 0.01 * g^2) + 1e-8)
    )
}

expect_moves <- function(trace, parts, rule, rate) {
    values <- function(net) unlist(net[parts])
    old <- lapply(trace$before, values)
    g <- values(referenceStep(trace$before$value, trace$p)$gradient)
    expect_close(
        old$value - values(trace$after$value),
        rate * expectedMove(rule, g, old$mean, old$square), 1e-3
    )
}

test_that("RMSprop and Adam move the weights as defined", {
    dense <- c("encoder", "decoder")
    onEachTarget(function() {
        for (rule in c("rmsprop", "adam")) {
            trace <- paperTrace(MODES[1, ], optimiser = rule)
            expect_moves(trace, c(dense, "output"), rule, 3e-3)
            trace <- fastTrace(MODES[2, ], step = 4, optimiser = rule)
            rate <- trace$p$rate
            expect_moves(trace, dense, rule, rate)
            expect_moves(trace, "output", "scaled", rate)
            expect_moves(
                trace, "likelihood", rule, rate * trace$p$likelihood_rate
            )
        }
    })
})

test_that("the default recipe's rate stays, and then falls", {
    rates <- vapply(c(0, 7, 19), function(step) {
        trace <- fastTrace(MODES[2, ], step = step)
        expect_moves(trace, "output", "scaled", trace$p$rate)
        trace$p$rate / trace$p$learning_rate
    }, 0)
    expect_equal(rates, c(1, 1, 0.05))
})

test_that("weights start Glorot-uniform and biases at zero", {
    start <- traceStep(randomCounts(300, 8), "paper", 0)$before$value
    for (layer in c(start$encoder, start$decoder, list(start$output))) {
        scaled <- layer$weight / sqrt(6 / sum(dim(layer$weight)))
        expect_lte(max(abs(scaled)), 1 + 1e-6)
        expect_lt(abs(mean(scaled^2) - 1 / 3), 1.2 / sqrt(length(scaled)))
        expect_true(all(layer$bias == 0))
    }
})

test_that("the sampled genes' loss and gradient are unbiased", {
    trace <- fastTrace(MODES[2, ], sampled_genes = 20)
    chance <- trace$chances
    expect_equal(sum(chance), 20)
    expect_true(all(chance > 0 & chance <= 1))
    stepWith <- function(draw) {
        unlist(referenceStep(trace$before$value, withGenes(trace$p, draw)))
    }
    # The draw changes only where a tooth crosses a gene's end, so this sum over
    # the stretches between is the exact expectation.
    edges <- sort(c(0, cumsum(chance)[-length(chance)] %% 1, 1))
    expected <- Reduce(`+`, lapply(seq_along(edges)[-1], function(i) {
        draw <- cpp_draw_genes(chance, mean(edges[i - 0:1]))
        (edges[i] - edges[i - 1]) * stepWith(draw)
    }))
    whole <- stepWith(NULL)
    one <- stepWith(cpp_draw_genes(chance, 0.5))
    for (part in split(seq_along(whole), sub("[0-9]+$", "", names(whole)))) {
        expect_close(expected[part], whole[part], 1e-5)
    }
    expect_gt(max(abs(one - whole)) / max(abs(whole)), 1e-3)
})
