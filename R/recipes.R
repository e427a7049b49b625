# The one place that holds each recipe's settings, and all else in which the
# recipes differ. `n` counts the cells that are trained on.

paperSettings <- function(n) {
    list(
        max_cells = 100000, per_million = TRUE, encoder = c(512, 128, 32),
        decoder = c(32, 128, 512), dropout = 0.5, l1 = 0.01,
        variance = if (n > 1000) "learned" else "fixed", kl_weight = 1,
        zero_inflation = TRUE,
        temperature = if (n > 1000) "annealed" else "fixed",
        cooling = 3e-4, coldest = 0.5, renewal = 100,
        optimiser = "rmsprop", learning_rate = 1e-4,
        batch_size = if (n > 150) 256 else 32,
        min_epochs = 500, max_epochs = 5000, check_every = 50,
        min_improvement = 1
    )
}

# src/recipes/fast/options.h says what those mean that vascControl() lacks.
fastSettings <- function(n) {
    list(
        max_cells = 20000, n_pcs = 70, noise_floor = 0.02, batch_strength = 1,
        excess_power = 0.2, score_variance = 25, dropout = 0.02, encoder = 32,
        n_latent = 32, variance = "learned", start_log_variance = -2,
        kl_weight = 1, decoder = 32, zero_inflation = TRUE,
        sampled_genes = 512, gene_prior = 50, optimiser = "adam",
        learning_rate = 7e-3, likelihood_rate = 10, batch_size = 128,
        epoch_steps = 20, cool_down = 0.5, max_epochs = ceiling(sqrt(n) / 3),
        n_neighbours = 20, neighbour_weight = 1, anchor_weight = 0.01
    )
}

# `rescale` completes the scale of the training data, once it is known whether
# they are logs. `shrink` fits the settings to few cells. The data may raise
# the settings that name `adds`, unless they are given.
RECIPES <- list(
    fast = list(
        settings = fastSettings, takes_design = TRUE, devices = "cpu",
        keeps_silent_genes = FALSE,
        adds = c(n_pcs = "adds_components", n_latent = "adds_dimensions"),
        loss_parts = c("reconstruction", "kl", "prior"),
        rescale = function(...) scaleAsCounts(...),
        shrink = function(settings, n) {
            settings$n_pcs <- min(settings$n_pcs, max(n %/% 2 - 1, 2))
            settings$n_latent <- min(settings$n_latent, settings$n_pcs)
            few <- floor(sqrt(n))
            settings$n_neighbours <- min(settings$n_neighbours, few)
            settings
        }
    ),
    paper = list(
        settings = paperSettings, takes_design = FALSE,
        devices = c("cpu", "cuda"), keeps_silent_genes = TRUE,
        loss_parts = c("reconstruction", "kl", "l1"),
        rescale = function(...) scaleAsGiven(...),
        shrink = function(settings, n) settings
    )
)

resolveSettings <- function(recipe, control, ncomponents, n_cells) {
    own <- RECIPES[[recipe]]
    usual <- own$settings(n_cells)
    foreign <- setdiff(names(control), c(names(usual), RUN_SETTINGS))
    if (length(foreign) > 0) {
        fail(
            "recipe = \"", recipe, "\" has no setting ", listSome(foreign), "."
        )
    }
    n <- min(n_cells, c(control$max_cells, usual$max_cells)[1])
    settings <- own$settings(n)
    given <- intersect(names(control), names(settings))
    settings[given] <- control[given]
    settings[own$adds] <- as.list(!names(own$adds) %in% given)
    c(list(recipe = recipe, ncomponents = ncomponents), own$shrink(settings, n))
}

# Of vascControl(), those that change no model.
RUN_SETTINGS <- c(
    "block_size", "keep_epochs", "checkpoint", "checkpoint_every",
    "check_droplets"
)

checkRecipeAllows <- function(recipe, design, device) {
    own <- RECIPES[[recipe]]
    given <- names(Filter(Negate(is.null), design))
    if (!own$takes_design && length(given) > 0) {
        fail(
            "recipe = \"", recipe, "\" has no `", given[1],
            "`. Use recipe = \"fast\"."
        )
    }
    if (!device %in% own$devices) {
        fail(
            "device = \"cuda\" is for recipe = \"paper\". The default recipe ",
            "runs on the CPU."
        )
    }
}

checkDevice <- function(device) {
    problem <- if (device == "cuda") cpp_cuda_problem() else ""
    if (nzchar(problem)) fail("device = \"cuda\" cannot be used: ", problem)
}

# Bytes for the weights, the optimiser's state, R's copy and a step's buffers.
trainingBytes <- function(settings, n_genes) {
    first <- c(settings$n_pcs, settings$encoder)[1]
    last <- sum(utils::tail(settings$decoder, 1), settings$n_latent)
    widths <- c(settings$encoder, settings$decoder)
    weights <- as.numeric(n_genes) * (first + last) +
        sum(as.numeric(widths[-1]) * widths[-length(widths)])
    4 * (4 * weights + 12 * settings$batch_size * sum(widths))
}
