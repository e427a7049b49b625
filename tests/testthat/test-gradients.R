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

fastTrace <- function(mode, step, x = randomCounts(151, 45), ...) {
    settings <- utils::modifyList(list(
        encoder = c(33, 9), decoder = c(7, 19), batch_size = 19, n_pcs = 11,
        decoded_cells = 13, sampled_genes = 70, max_epochs = 1
    ), list(...))
    do.call(traceStep, c(list(x, "fast", step), mode, settings))
}

test_that("the published recipe's step matches the reference", {
    onEachTarget(function() {
        for (i in seq_len(nrow(MODES))) {
            expect_step_matches(paperTrace(MODES[i, ]))
        }
    })
})

test_that("the default recipe's step matches, while starting and later", {
    onEachTarget(function() {
        for (i in seq_len(nrow(MODES))) {
            start <- expect_step_matches(fastTrace(MODES[i, ], 1))
            later <- expect_step_matches(fastTrace(MODES[i, ], 9))
            expect_true(all(start$loss[-3] != 0, later$loss[-3] != 0))
        }
    })
})

test_that("steps match at the recipes' own sizes, over several tiles", {
    x <- randomCounts(1103, 290, density = 0.2)
    onEachTarget(function() {
        expect_step_matches(traceStep(x, "paper", 2, optimiser = "adam"))
        expect_step_matches(traceStep(x, "fast", 60))
    })
})

test_that("steps match on random awkward shapes", {
    withr::local_seed(1)
    widths <- function() sample(3:70, sample(3, 1))
    onEachTarget(function() {
        for (i in 1:6) {
            shape <- list(
                x = randomCounts(
                    sample(2:300, 1), sample(6:90, 1), runif(1), i
                ),
                mode = MODES[sample(nrow(MODES), 1), ], step = sample(2:6, 1),
                ncomponents = sample(5, 1), encoder = widths(),
                decoder = widths(), batch_size = sample(2:80, 1)
            )
            expect_step_matches(do.call(paperTrace, shape))
            expect_step_matches(do.call(fastTrace, shape))
        }
    })
})

test_that("a step with batches matches", {
    expect_step_matches(fastTrace(MODES[1, ], 9, batch = rep(1:3, 15)))
})

test_that("no gradient passes the clip", {
    onEachTarget(function() {
        trace <- paperTrace(
            MODES[5, ], randomCounts(131, 37, 0.03), 30, learning_rate = 0.01
        )
        expect_gt(expect_step_matches(trace)$clipped, 10)
    })
})

test_that("the reference matches finite differences", {
    withr::local_seed(1)
    traces <- c(
        lapply(seq_len(nrow(MODES)), function(i) paperTrace(MODES[i, ])),
        lapply(c(1, 9), fastTrace, mode = MODES[6, ], batch = rep(1:3, 15))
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

test_that("RMSprop and Adam move the weights as defined", {
    onEachTarget(function() {
        for (optimiser in c("rmsprop", "adam")) {
            trace <- paperTrace(MODES[1, ], optimiser = optimiser)
            old <- lapply(trace$before, unlist)
            g <- unlist(referenceStep(trace$before$value, trace$p)$gradient)
            move <- if (optimiser == "rmsprop") {
                g / (sqrt(0.9 * old$square + 0.1 * g^2) + 1e-8)
            } else {
                (0.9 * old$mean + 0.1 * g) / (1 - 0.9^5) * sqrt(1 - 0.99^5) /
                    (sqrt(0.99 * old$square + 0.01 * g^2) + 1e-8)
            }
            expect_close(
                old$value - unlist(trace$after$value), 3e-3 * move, 1e-3
            )
        }
    })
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

test_that("the sampled genes' gradient is unbiased", {
    trace <- fastTrace(MODES[1, ], 9, sampled_genes = 20)
    chance <- trace$inclusion
    expect_equal(sum(chance), 20)
    expect_true(all(chance > 0 & chance <= 1))
    gradientOf <- function(genes, weight) {
        trace$genes <- genes
        trace$gene_weight <- weight
        p <- stepConstants(trace, trace$p, 9, NULL)
        unlist(referenceStep(trace$before$value, p)$gradient)
    }
    # The draw changes only where a tooth crosses a gene's end, so this sum over
    # the stretches between is the exact expectation.
    edges <- sort(c(0, cumsum(chance)[-length(chance)] %% 1, 1))
    expected <- Reduce(`+`, lapply(seq_along(edges)[-1], function(i) {
        draw <- cpp_draw_genes(chance, mean(edges[i - 0:1]))
        (edges[i] - edges[i - 1]) * gradientOf(draw$genes, draw$gene_weight)
    }))
    whole <- gradientOf(NULL, NULL)
    expect_close(expected, whole, 1e-6)
    one <- gradientOf(trace$genes, trace$gene_weight)
    expect_gt(max(abs(one - whole)) / max(abs(whole)), 1e-4)
})
