# Writes the models and checkpoints that all later versions must open, in the
# format of the installed package. It never replaces a file that exists.
#
#   Rscript tools/fixtures.R

library(vasc)

counts <- simulateCells(60, 40, seed = 1)$counts
version <- vasc(counts, seed = 1)$model$format_version
folder <- file.path("tests", "testthat", "fixtures", paste0("format-", version))
dir.create(folder, showWarnings = FALSE, recursive = TRUE)
pathOf <- function(...) file.path(folder, paste0(..., ".rds"))
SMALL <- list(encoder = c(16, 8), decoder = c(8, 16), max_epochs = 6)

# Saves the object with what it was given and what it predicts.
saveCase <- function(name, x, ..., settings = list(), wrap = NULL) {
    if (file.exists(pathOf(name))) return(invisible())
    arguments <- list(..., seed = 1)
    settings <- utils::modifyList(SMALL, settings)
    control <- list(control = do.call(vascControl, settings))
    object <- if (is.null(wrap)) {
        do.call(vasc, c(list(x), arguments, control))
    } else {
        do.call(runVASC, c(list(wrap(list(counts = x))), arguments, control))
    }
    fit <- if (is.null(wrap)) object else getVASC(object)
    design <- arguments[intersect(names(arguments), c("batch", "covariates"))]
    types <- c("embedding", "expression", "dropout", "novelty")
    predicted <- lapply(setNames(nm = types), function(type) {
        do.call(predict, c(list(fit, x, type), design))
    })
    saveRDS(list(
        object = object, x = x, arguments = arguments, settings = settings,
        predicted = predicted
    ), pathOf(name), compress = "xz")
}

logs <- log1p(sweep(as.matrix(counts), 2, 1e4 / Matrix::colSums(counts), `*`))
saveCase("batches", counts, batch = rep(c("a", "b", "c"), 20))
saveCase("runs", counts, n_runs = 3, settings = list(keep_epochs = 2))
saveCase("logged", logs, logged = TRUE)
saveCase("logged-paper", logs, logged = TRUE, recipe = "paper")
saveCase("subset", counts, subset_row = 3:35, ncomponents = 3)
saveCase(
    "experiment", counts, wrap = SingleCellExperiment::SingleCellExperiment
)
