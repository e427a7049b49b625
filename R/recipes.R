# The one place that holds each recipe's settings. `n` counts the cells.

paperRecipe <- function(n) {
    list(
        max_cells = 100000, n_pcs = 0, encoder = c(512, 128, 32),
        decoder = c(32, 128, 512), dropout = 0.5, l1 = 0.01, latent_scale = 1,
        variance = if (n > 1000) "learned" else "fixed", kl_weight = 1,
        zero_inflation = TRUE, clip_output = TRUE,
        temperature = if (n > 1000) "annealed" else "fixed",
        sampled_genes = 0, decoded_cells = 0, n_neighbours = 0,
        neighbour_weight = 0, detail_weight = 0, distance_weight = 0,
        anchor_weight = 0, optimiser = "rmsprop", learning_rate = 1e-4,
        batch_size = if (n > 150) 256 else 32, epoch_steps = 0,
        min_epochs = 500, max_epochs = 5000, check_every = 50,
        min_improvement = 1
    )
}

fastRecipe <- function(n) {
    list(
        max_cells = 20000, n_pcs = 50, encoder = c(128, 32),
        decoder = c(32, 32), dropout = 0.02, l1 = 0, latent_scale = 3,
        variance = "fixed", kl_weight = 0.1, zero_inflation = TRUE,
        clip_output = FALSE, temperature = "fixed", sampled_genes = 256,
        decoded_cells = 64, n_neighbours = 10, neighbour_weight = 1,
        detail_weight = 4, distance_weight = 0.05, anchor_weight = 1,
        optimiser = "adam", learning_rate = 8e-3, batch_size = 128,
        epoch_steps = 25, min_epochs = 0,
        max_epochs = max(16, ceiling(1.2 * sqrt(n))), check_every = 0,
        min_improvement = 0
    )
}

# Settings that belong to one recipe's first layer, and so mean nothing to the
# other.
ONLY_FOR <- list(
    paper = c("l1", "min_epochs", "check_every", "min_improvement"),
    fast = c(
        "n_pcs", "sampled_genes", "decoded_cells", "n_neighbours",
        "neighbour_weight", "detail_weight", "distance_weight", "anchor_weight"
    )
)

resolveSettings <- function(recipe, control, ncomponents, n_cells) {
    foreign <- intersect(
        names(control), unlist(ONLY_FOR[names(ONLY_FOR) != recipe])
    )
    if (length(foreign) > 0) {
        fail(
            "recipe = \"", recipe, "\" has no setting ", listSome(foreign), "."
        )
    }
    recipeFor <- switch(recipe, paper = paperRecipe, fast = fastRecipe)
    max_cells <- c(control$max_cells, recipeFor(n_cells)$max_cells)[1]
    settings <- recipeFor(min(n_cells, max_cells))
    given <- intersect(names(control), names(settings))
    settings[given] <- control[given]
    settings$ncomponents <- ncomponents
    settings$n_pcs <- min(settings$n_pcs, max(n_cells %/% 2 - 1, 2))
    settings$n_neighbours <- min(settings$n_neighbours, ceiling(n_cells / 5))
    settings
}

# Bytes for the weights, the optimiser's state, R's copy and a step's buffers.
trainingBytes <- function(settings, n_genes) {
    n_inputs <- if (settings$n_pcs > 0) settings$n_pcs else n_genes
    widths <- c(
        n_inputs, settings$encoder, settings$ncomponents, settings$decoder,
        n_genes
    )
    weights <- sum(as.numeric(widths[-1]) * widths[-length(widths)])
    hidden <- sum(settings$encoder, settings$decoder)
    4 * (4 * weights + 4 * settings$n_pcs * n_genes +
        12 * settings$batch_size * hidden)
}
