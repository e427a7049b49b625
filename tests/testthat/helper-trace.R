# Runs one step of the engine, and sets the same step up for the reference.

unpackMatrix <- function(packed) {
    n <- prod(packed$dim)
    array(readBin(packed$bytes, "numeric", n, size = 4), packed$dim)
}

unpackNetwork <- function(packed) {
    layer <- function(x) {
        list(weight = unpackMatrix(x$weight), bias = c(unpackMatrix(x$bias)))
    }
    list(
        encoder = lapply(packed$encoder, layer),
        decoder = lapply(packed$decoder, layer), output = layer(packed$output)
    )
}

# One numeric vector for each weight matrix and each bias.
arrays <- function(net) {
    unlist(c(net$encoder, net$decoder, list(net$output)), recursive = FALSE)
}

# Every gene is expressed somewhere, and every cell has some expression.
randomCounts <- function(genes, cells, density = 0.4, seed = 1) {
    withr::with_seed(seed, {
        n <- genes * cells
        x <- matrix(rbinom(n, 1, density) * (1 + rgeom(n, 0.2)), genes)
        at <- seq_len(max(genes, cells))
        x[cbind(at %% genes + 1, at %% cells + 1)] <- 1 + at %% 7
        dimnames(x) <- list(paste0("g", seq_len(genes)), paste0("c", 1:cells))
        asColumnSparse(x, FALSE)
    })
}

traceStep <- function(x, recipe, step, tau = 1, ncomponents = 2, batch = NULL,
                      ...) {
    settings <- resolveSettings(recipe, vascControl(...), ncomponents, ncol(x))
    settings$seed <- 7
    depth <- if (recipe == "fast") 100 else 0
    trace <- cpp_trace_step(
        list(list(x = x, cells = seq_len(ncol(x)))),
        newReading(seq_len(nrow(x)) - 1L, depth = depth), as.integer(batch),
        settings, step, tau
    )
    for (when in c("before", "after")) {
        trace[[when]] <- lapply(trace[[when]][1:3], unpackNetwork)
    }
    trace$x <- referenceInput(x, depth)[, trace$order + 1]
    trace$p <- stepConstants(trace, settings, step, batch[trace$order + 1])
    trace$p$tau <- tau
    trace
}

stepConstants <- function(trace, p, step, batch) {
    key <- function(purpose) stepKey(p$seed, purpose, step)
    cells <- trace$cells + 1
    slots <- seq_along(cells) - 1
    shown <- seq_len(trace$n_decoded)
    every <- seq_len(nrow(trace$x))
    sampled <- length(trace$genes) > 0
    p$genes <- if (sampled) trace$genes + 1 else every
    p$gene_weight <- if (sampled) trace$gene_weight else 1
    p$target <- trace$x[p$genes, cells[shown], drop = FALSE]
    p$gate_noise <- uniformGrid(key("gate"), p$genes - 1, slots[shown])
    axes <- seq_len(p$ncomponents) - 1
    p$latent_noise <- t(normalGrid(key("latent"), slots[shown], axes))
    p$solved <- p$n_pcs > 0
    if (!p$solved) {
        kept <- uniformGrid(key("dropout"), every - 1, slots) >= p$dropout
        p$input <- trace$x[, cells, drop = FALSE] * kept / (1 - p$dropout)
        return(p)
    }
    own <- lapply(
        trace[c("scores", "excess", "noise", "outline", "anchors")],
        function(m) m[, cells, drop = FALSE]
    )
    u <- t(uniformGrid(key("input"), slots, seq_len(nrow(own$scores)) - 1))
    p$input <- own$scores + own$noise * sqrt(12) * (u - 0.5) -
        sweep(own$excess, 2, uniformAt(key("shrink"), slots), `*`)
    if (!is.null(batch)) {
        p$indicators <- outer(seq_len(max(batch)), batch[cells[shown]], `==`)
    }
    c(p, own[c("outline", "anchors")], trace["layout"])
}

# Adam's running mean moves a tenth of the way to the gradient. Genes that were
# not drawn stay as they were.
engineGradient <- function(trace) {
    Map(
        function(new, old) (new != old) * (new - 0.9 * old) / 0.1,
        arrays(trace$after$mean), arrays(trace$before$mean)
    )
}

expect_close <- function(actual, expected, tolerance) {
    error <- max(abs(actual - expected)) / max(abs(expected), 1e-6)
    expect_lt(error, tolerance)
}

expect_step_matches <- function(trace) {
    reference <- referenceStep(trace$before$value, trace$p)
    expect_equal(c(trace$loss), reference$loss, tolerance = 2e-5)
    errors <- mapply(
        function(got, wanted, old) {
            max(abs(got - wanted)) / max(abs(wanted), abs(old), 1e-6)
        },
        engineGradient(trace), arrays(reference$gradient),
        arrays(trace$before$mean)
    )
    expect_lt(max(errors), 1e-3)
    invisible(reference)
}

onEachTarget <- function(check) {
    withr::defer(cpp_use_target(cpp_targets()[1]))
    for (target in cpp_targets()) {
        cpp_use_target(target)
        check()
    }
}
