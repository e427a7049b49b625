# Runs one step of the engine, and sets the same step up for the reference.

# Saved engine data with plain matrices, and vectors where the engine has them.
unpackAll <- function(x, name = "") {
    if (!is.list(x)) return(x)
    if (is.null(x[["bytes"]])) {
        return(Map(unpackAll, x, rlang::names2(x)))
    }
    vectors <- c(
        "bias", "likelihood", "gene_scale", "mean", "square", "log_molecules",
        "inflation", "dropout_spread"
    )
    if (name %in% vectors) c(unpackFloats(x)) else unpackFloats(x)
}

unpackNetwork <- function(packed) unpackAll(packed)

# One numeric vector for each weight matrix and each bias, and for each of the
# likelihood's parameters.
arrays <- function(net) {
    layers <- c(net$encoder, net$decoder, list(net$output))
    c(unlist(layers, recursive = FALSE), as.list(net$likelihood))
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

# `tau` is the temperature that the published recipe has from its second epoch.
traceStep <- function(x, recipe, step, tau = 1, ncomponents = 2,
                      design = newDesign(ncol(x)), ...) {
    p <- utils::modifyList(
        resolveSettings(recipe, vascControl(...), ncomponents, ncol(x)),
        list(
            seed = 7, device = "cpu", temperature = "annealed", cooling = 9,
            coldest = tau, renewal = 1, paper = recipe == "paper",
            n_cells = ncol(x), step = step
        )
    )
    trace <- unpackAll(cpp_trace_step(
        list(list(x = x, cells = seq_len(ncol(x)))),
        newReading(seq_len(nrow(x)) - 1L), design, p, step
    ))
    trace$p <- if (p$paper) {
        paperConstants(p, referenceInput(x))
    } else {
        rows <- designRows(design, trace$order[1] + 1)
        fastConstants(p, trace, asMolecules(x), rows)
    }
    trace
}

paperConstants <- function(p, x) {
    key <- function(purpose, at = p$step) stepKey(p$seed, purpose, at)
    steps <- ceiling(ncol(x) / p$batch_size)
    epoch <- p$step %/% steps
    turn <- (seq_len(ncol(x)) - 1) %/% p$batch_size == p$step %% steps
    p$cells <- shuffled(ncol(x), key("order", epoch))[turn]
    slots <- seq_along(p$cells) - 1
    genes <- seq_len(nrow(x))
    kept <- uniformGrid(key("dropout"), genes - 1, slots) >= p$dropout
    target <- x[, p$cells, drop = FALSE]
    c(p, list(
        genes = genes, gene_weight = 1, target = target, clip_output = TRUE,
        input = target * kept / (1 - p$dropout), rate = p$learning_rate,
        tau = max(p$coldest, exp(-p$cooling * epoch)),
        gate_noise = uniformGrid(key("gate"), genes - 1, slots),
        latent_noise = t(normalGrid(key("latent"), slots, 1:p$ncomponents - 1))
    ))
}

fastConstants <- function(p, trace, counts, design) {
    key <- function(purpose) stepKey(p$seed, purpose, p$step)
    slots <- seq_len(min(p$batch_size, p$n_cells)) - 1
    run <- (wholeBelow(p$n_cells, key("order"), 0) + slots) %% p$n_cells + 1
    cells <- trace$order[run] + 1
    u <- t(uniformGrid(key("input"), slots, seq_len(nrow(trace$scores)) - 1))
    progress <- (p$step + 0.5) / (p$epoch_steps * p$max_epochs)
    p <- c(p, list(
        input = trace$scores[, run] +
            trace$dropout_spread * sqrt(12) * (u - 0.5),
        latent_noise = t(normalGrid(key("latent"), slots, 1:p$n_latent - 1)),
        design = design[, cells, drop = FALSE], depth = colSums(counts)[cells],
        counts = counts[, cells, drop = FALSE],
        rate = p$learning_rate * min(1, (1 - progress) / p$cool_down)
    ))
    withGenes(p, cpp_draw_genes(trace$chances, uniformAt(key("genes"), 0)))
}

# A draw of no genes stands for all.
withGenes <- function(p, draw) {
    sampled <- length(draw$genes) > 0
    p$genes <- if (sampled) draw$genes + 1 else seq_len(nrow(p$counts))
    p$gene_weight <- if (sampled) draw$weights else 1
    p$target <- p$counts[p$genes, , drop = FALSE]
    p
}

# Adam's running mean moves a tenth of the way to the gradient. Where there is
# no such mean, the weights' own move shows it.
engineGradient <- function(trace) {
    Map(
        function(mean, old_mean, value, old_value, square) {
            if (length(mean) > 0) return((mean - 0.9 * old_mean) / 0.1)
            (old_value - value) * (sqrt(square) + 1e-8) / trace$p$rate
        },
        arrays(trace$after$mean), arrays(trace$before$mean),
        arrays(trace$after$value), arrays(trace$before$value),
        arrays(trace$after$square)
    )
}

expect_close <- function(actual, expected, tolerance) {
    error <- max(abs(actual - expected)) / max(abs(expected), 1e-6)
    expect_lt(error, tolerance)
}

expect_step_matches <- function(trace) {
    reference <- referenceStep(trace$before$value, trace$p)
    expect_equal(trace$loss, reference$loss, tolerance = 2e-5)
    expect_equal(trace$loss[-1], reference$loss[-1], tolerance = 2e-5)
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
