# Shared by the benchmarks, which run from the project's root on the installed
# package. VASC_SHARED names the folder with the data: see docs/data.md.
# Arguments that name data sets keep a script to those sets, and VASC_SEEDS
# sets the number of seeds.

suppressPackageStartupMessages(library(vasc))
benchmarkFile <- function(name) file.path("inst", "benchmarks", name)
source(benchmarkFile("score.R"))
source(benchmarkFile("score_model.R"))
TASK_DATA <- DATA_DIR
source(benchmarkFile("score_tasks.R"))
source(benchmarkFile("measure.R"))
source(benchmarkFile("sets.R"))
source(benchmarkFile("peers.R"))

SEEDS <- seq_len(as.integer(Sys.getenv("VASC_SEEDS", "3")))
# No setting was chosen on these: they only decided between finished designs.
SET_ASIDE <- c(
    "zheng_pbmc_facs", "paul", "chen_snare_cortex", "deng",
    "pijuansala_chimera", "heart_2protocols", "blood_4studies", "unseen_beta",
    "to_fluidigm", "heart_to_umis", "blood_to_teaseq", "sorted_monocytes"
)
CACHE <- Sys.getenv("VASC_CACHE", tools::R_user_dir("vasc", "cache"))

# The path of a file in the cache, which `write` makes if it is not there.
cachedFile <- function(name, write) {
    path <- file.path(CACHE, name)
    if (!file.exists(path)) {
        dir.create(dirname(path), showWarnings = FALSE, recursive = TRUE)
        partial <- withr::local_tempfile(tmpdir = CACHE)
        write(partial)
        file.rename(partial, path)
    }
    path
}

cached <- function(key, value) {
    name <- paste0(paste(key, collapse = "-"), ".rds")
    readRDS(cachedFile(name, function(path) {
        saveRDS(value, path, compress = FALSE)
    }))
}

# Scripts share their fits, but only those of the very same build.
BUILD <- rlang::hash(unname(tools::md5sum(
    list.files(system.file(c("R", "libs"), package = "vasc"), full.names = TRUE)
)))

fitOf <- function(d, seed = 1) {
    cached(
        c(file.path("fits", BUILD, d$name), seed),
        vasc(d$train, batch = d$batch, seed = seed, n_threads = 1)
    )
}

named <- function(x) stats::setNames(nm = x)

wanted <- function(sets) {
    given <- commandArgs(trailingOnly = TRUE)
    named(if (length(given) > 0) intersect(sets, given) else sets)
}

orStop <- function(result) {
    if (is.null(result)) stop("A process died.")
    if (inherits(result, "try-error")) stop(result)
    result
}

# For work that is not timed. MC_CORES sets the number of processes, else two.
inParallel <- function(items, fun, ...) {
    lapply(parallel::mclapply(items, fun, ..., mc.preschedule = FALSE), orStop)
}

rowsOver <- function(items, fun, ...) {
    do.call(rbind, inParallel(items, fun, ...))
}

meanOf <- function(items, fun) Reduce(`+`, lapply(items, fun)) / length(items)

# A column with gaps gets no mean, which would be over other sets.
withMean <- function(table) {
    if (NROW(table) == 0) return(NULL)
    meanOver <- function(rows) colMeans(table[rows, , drop = FALSE])
    aside <- rownames(table) %in% SET_ASIDE
    rbind(
        table, mean = colMeans(table),
        `tuned on` = if (any(aside) && !all(aside)) meanOver(!aside),
        `set aside` = if (any(aside) && !all(aside)) meanOver(aside)
    )
}

# From a table of methods by scores for each set, one score's sets by methods.
scoreBySet <- function(tables, score, methods = TRUE) {
    withMean(do.call(rbind, lapply(tables, function(x) x[methods, score])))
}

# `lead` is that of the first column over the best of `peers`, row by row.
withLead <- function(table, peers) {
    if (is.null(table)) return(NULL)
    best <- apply(table[, peers, drop = FALSE], 1, max)
    cbind(table, lead = table[, 1] - best)
}
