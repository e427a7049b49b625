# Shared by the benchmarks, which run from the project's root on the installed
# package. VASC_SHARED names the folder with the data: see docs/data.md.

suppressPackageStartupMessages(library(vasc))
SHARED <- Sys.getenv("VASC_SHARED", "../shared")
benchmarkFile <- function(name) file.path("inst", "benchmarks", name)
source(benchmarkFile("score.R"))
source(benchmarkFile("score_model.R"))
SCORES <- c("nmi", "ari", "accuracy", "local", "global")
UMI_SETS <- c(
    "baron_mouse1", "cellbench_celseq2_5cl", "han_mouse_bladder", "pbmc3k",
    "zheng_pbmc_facs"
)

loadSet <- function(name) {
    d <- readRDS(file.path(DATA_DIR, paste0(name, ".rds")))
    d$cells$label <- as.character(d$cells$label)
    d
}

takeCells <- function(d, cells) {
    d$expr <- d$expr[, cells, drop = FALSE]
    d$cells <- d$cells[cells, , drop = FALSE]
    d
}

thinCounts <- function(x, share, seed = 1) {
    x@x <- withr::with_seed(seed, as.numeric(rbinom(length(x@x), x@x, share)))
    drop0(x)
}

trainingCells <- function(n, seed) withr::with_seed(seed, sample(n) <= 0.7 * n)

# The yardstick's `accuracy`, where there is no reference space.
voteAccuracy <- function(map, label) {
    label <- as.integer(factor(label))
    near <- matrix(label[FNN::get.knn(map, 5)$nn.index], ncol = 5)
    mean(apply(near, 1, function(v) which.max(tabulate(v))) == label)
}

# The share of these cells' nearest cells that have their label.
purity <- function(map, label, cells, k = 30) {
    near <- FNN::get.knnx(map, map[cells, ], k + 1)$nn.index[, -1]
    mean(label[near] == label[cells])
}

# For work that is not timed: one row for each item, on two processes.
rowsOver <- function(items, fun) {
    rows <- parallel::mclapply(items, fun, mc.cores = 2, mc.preschedule = FALSE)
    failed <- Filter(function(row) inherits(row, "try-error"), rows)
    if (length(failed) > 0) stop(failed[[1]])
    do.call(rbind, stats::setNames(rows, names(items)))
}

named <- function(x) stats::setNames(nm = x)

geometricMean <- function(x) exp(mean(log(x)))

# The value of a call, and the seconds in each of its stages.
timeStages <- function(call) {
    marks <- NULL
    mark <- function(name) {
        marks <<- c(marks, stats::setNames(as.numeric(Sys.time()), name))
    }
    value <- withCallingHandlers(call, vasc_stage = function(s) mark(s$message))
    mark("end")
    stage <- utils::head(names(marks), -1)
    seconds <- tapply(diff(marks), factor(stage, unique(stage)), sum)
    list(value = value, seconds = c(seconds))
}

# Megabytes, from Linux's account of this process.
memoryOf <- function(field) {
    line <- grep(field, readLines("/proc/self/status"), value = TRUE)
    as.numeric(gsub("\\D", "", line)) * 1024 / 1e6
}

showTable <- function(title, table, digits = 3) {
    cat("\n##", title, "\n")
    print(knitr::kable(table, digits = digits))
}
