# Keeps the published recipe's fits between runs of precompute.R.

CACHE <- normalizePath(
    Sys.getenv("VASC_CACHE", tools::R_user_dir("vasc", "cache")),
    mustWork = FALSE
)

cachePath <- function(x, ...) {
    key <- rlang::hash(list(as.matrix(x), deparse(list(...))))
    file.path(CACHE, paste0("paper-", key, ".rds"))
}

# Stands in for vasc() while knitting. The weights are large, and no vignette
# uses them.
cachedVasc <- function(x, ...) {
    if (!identical(list(...)$recipe, "paper")) return(vasc::vasc(x, ...))
    path <- cachePath(x, ...)
    if (!file.exists(path)) {
        fit <- unclass(vasc::vasc(x, ...))
        dir.create(CACHE, showWarnings = FALSE, recursive = TRUE)
        saveRDS(fit[c("embedding", "history", "snapshots", "stopped")], path)
    }
    readRDS(path)
}
