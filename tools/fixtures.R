# Writes the models and checkpoints that all later versions must open, in the
# format of the installed package. It never replaces a file that exists.
#
#   Rscript tools/fixtures.R

library(vasc)

counts <- simulateCells(60, 40, seed = 1)$counts
version <- vasc(counts, seed = 1)$model$format_version
folder <- file.path("tests", "testthat", "fixtures", paste0("format-", version))
dir.create(folder, showWarnings = FALSE, recursive = TRUE)
SMALL <- list(
    fast = list(
        n_pcs = 10, n_latent = 4, encoder = 12, decoder = 8, max_epochs = 6
    ),
    paper = list(encoder = c(16, 8), decoder = c(8, 16), max_epochs = 6)
)
TYPES <- c("embedding", "latent", "expression", "dropout", "novelty")

# For a few cells, to keep the files small.
predictions <- function(fit, x, arguments, cells = 1:12) {
    design <- arguments[intersect(names(arguments), c("batch", "covariates"))]
    lapply(setNames(nm = TYPES), function(type) {
        all <- do.call(predict, c(list(fit, x, type), design))
        switch(type,
            novelty = all[cells], embedding = , latent = all[cells, ],
            all[, cells]
        )
    })
}

# Saves the object with what it was given and what it predicts. A `checkpoint`
# is from the last epoch but one.
saveCase <- function(name, x, ..., recipe = "fast", settings = list(),
                     wrap = NULL, checkpoint = FALSE) {
    path <- file.path(folder, paste0(name, ".rds"))
    if (file.exists(path)) return(invisible())
    arguments <- list(..., recipe = recipe, seed = 1)
    settings <- utils::modifyList(SMALL[[recipe]], settings)
    saving <- list(checkpoint = if (checkpoint) tempfile())
    saving$checkpoint_every <- 5
    control <- list(control = do.call(vascControl, c(settings, saving)))
    object <- if (is.null(wrap)) {
        do.call(vasc, c(list(x), arguments, control))
    } else {
        do.call(runVASC, c(list(wrap(list(counts = x))), arguments, control))
    }
    fit <- if (is.null(wrap)) object else getVASC(object)
    saveRDS(list(
        object = object, x = x, arguments = arguments, settings = settings,
        predicted = predictions(fit, x, arguments),
        checkpoint = if (checkpoint) readRDS(saving$checkpoint)
    ), path, compress = "xz")
}

logs <- log1p(sweep(as.matrix(counts), 2, 1e4 / Matrix::colSums(counts), `*`))
donor <- rep(c("a", "b", "c"), 20)
saveCase("fast", counts, batch = donor, checkpoint = TRUE)
saveCase("paper", counts, recipe = "paper", checkpoint = TRUE)
saveCase(
    "design", counts, batch = list(donor = donor, plate = rep(1:2, 30)),
    covariates = list(cycle = sin(1:60), share = 1:60 / 60)
)
saveCase(
    "labels", counts, batch = donor, batch_strength = 2,
    labels = simulateCells(60, 40, seed = 1)$cells$label
)
saveCase("runs", counts, n_runs = 3, settings = list(keep_epochs = 2))
saveCase("logged", logs, logged = TRUE)
saveCase("logged-paper", logs, logged = TRUE, recipe = "paper")
saveCase("subset", counts, subset_row = 3:35, ncomponents = 3)
saveCase(
    "sketch", simulateCells(200, 40, seed = 1)$counts,
    settings = list(max_cells = 100)
)
saveCase(
    "experiment", counts, wrap = SingleCellExperiment::SingleCellExperiment
)
