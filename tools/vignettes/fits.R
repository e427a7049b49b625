# The data sets, and the slow fits that are cached between runs.

# readRDS() alone does not load the methods for sparse matrices.
library(Matrix)

sharedPath <- function(...) {
    file.path(Sys.getenv("VASC_SHARED", "../shared"), ...)
}

# The embryo study, in the form of the other sets.
loadEmbryo <- function() {
    study <- vasc::embryoData(sharedPath("data", "E-MTAB-3929"))
    list(expr = study$counts, cells = study$cells)
}

loadSet <- function(set) {
    if (set == "embryo") {
        return(loadEmbryo())
    }
    readRDS(sharedPath("data", paste0(set, ".rds")))
}

# `value` is evaluated only if the cache has nothing for these arguments.
cached <- function(name, x, args, value) {
    dir <- Sys.getenv("VASC_CACHE", tools::R_user_dir("vasc", "cache"))
    key <- rlang::hash(deparse(list(dim(x), round(sum(x)), args)))
    path <- file.path(dir, paste0(name, "-", key, ".rds"))
    if (!file.exists(path)) {
        dir.create(dir, showWarnings = FALSE, recursive = TRUE)
        partial <- tempfile(tmpdir = dir)
        saveRDS(force(value), partial)
        file.rename(partial, path)
    }
    readRDS(path)
}

# A collapse is a result, with no map. Any other error stops the run.
unlessCollapsed <- function(fit) {
    tryCatch(fit, error = function(e) {
        if (!grepl("collapsed", conditionMessage(e))) stop(e)
        list(stopped = "collapsed")
    })
}

KEPT_EPOCHS <- c(1, 2, 5, 10, 20, 35, 50, 75, seq(100, 5000, by = 50))

# The published recipe. `...` are settings of vascControl().
paperFit <- function(set, ..., seed = 1) {
    x <- loadSet(set)$expr
    settings <- list(...)
    if (set %in% c("biase", "pollen")) settings$keep_epochs <- KEPT_EPOCHS
    cached(paste0("paper-", set), x, list(settings, as.numeric(seed)), {
        fit <- unlessCollapsed(vasc::vasc(
            x,
            recipe = "paper", seed = seed, n_threads = 1,
            control = do.call(vasc::vascControl, settings)
        ))
        kept <- c("embedding", "history", "snapshots", "stopped")
        unclass(fit)[intersect(kept, names(fit))]
    })
}

# The sets that the paper scores, with their names in its table.
SET_TITLES <- c(
    biase = "Biase", yan = "Yan", goolam = "Goolam", deng = "Deng",
    pollen = "Pollen", darmanis = "Darmanis", baron_mouse1 = "Baron-mouse_1"
)

SMALL_BATCH_EPOCHS <- 500

DARMANIS_VARIANTS <- list(
    "Minibatches of 32" = function() {
        paperFit("darmanis", batch_size = 32, max_epochs = SMALL_BATCH_EPOCHS)
    },
    "Longer training" = function() {
        epochs <- min(2 * NROW(paperFit("darmanis")$history), 5000)
        paperFit("darmanis", min_epochs = epochs, max_epochs = epochs)
    },
    "Rate of 1e-3" = function() paperFit("darmanis", learning_rate = 1e-3)
)

BIASE_RUNS <- expand.grid(seed = 1:5, gate = c(TRUE, FALSE))

biaseRun <- function(seed, gate) {
    if (gate) {
        return(paperFit("biase", seed = seed))
    }
    paperFit("biase", zero_inflation = FALSE, seed = seed)
}
