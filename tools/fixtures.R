# Writes the models and checkpoints that all later versions must open. Run it
# once for each new format version; it never replaces an older version's files.
#
#   Rscript tools/fixtures.R

library(vasc)

counts <- simulateCells(60, 40, seed = 1)$counts
version <- vasc(counts, seed = 1)$model$format_version
folder <- file.path("tests", "testthat", "fixtures", paste0("format-", version))
if (dir.exists(folder)) stop(folder, " exists already.")
dir.create(folder, recursive = TRUE)

given <- list(
    counts = counts, fast = list(batch = rep(c("a", "b"), 30)), paper = list()
)
settings <- list(
    encoder = c(16, 8), decoder = c(8, 16), max_epochs = 6, checkpoint_every = 5
)
for (recipe in c("fast", "paper")) {
    path <- function(kind) file.path(folder, paste0(recipe, "-", kind, ".rds"))
    batch <- given[[recipe]]$batch
    control <- do.call(
        vascControl, c(settings, checkpoint = path("checkpoint"))
    )
    fit <- vasc(
        counts, recipe = recipe, batch = batch, seed = 1, control = control
    )
    saveRDS(fit, path("model"))
    types <- c("embedding", "expression", "dropout", "novelty")
    given[[recipe]]$settings <- settings
    given[[recipe]]$predicted <- lapply(setNames(nm = types), function(type) {
        predict(fit, counts[, 1:12], type, batch = batch[1:12])
    })
}
saveRDS(given, file.path(folder, "given.rds"))
