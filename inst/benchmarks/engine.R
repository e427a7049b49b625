# The published recipe beside its PyTorch baseline: loss, speed and memory.
# Without PyTorch, the baseline's columns are empty.
#
#   PYTHON=path/to/python Rscript inst/benchmarks/engine.R

source("inst/benchmarks/common.R")
PYTHON <- Sys.getenv("PYTHON", "python3")
HAS_TORCH <- nzchar(Sys.which(PYTHON)) &&
    system2(PYTHON, c("-c", shQuote("import torch")), stderr = FALSE) == 0

paperFit <- function(x, epochs, n_threads = 2, seed = 1) {
    control <- vascControl(max_epochs = epochs, learning_rate = 1e-3)
    timeStages(vasc(
        x, recipe = "paper", seed = seed, n_threads = n_threads,
        control = control
    ))
}

torchFit <- function(x, epochs, batch) {
    if (!HAS_TORCH) return(list(loss = rep(NA, epochs), seconds = NA))
    path <- withr::local_tempfile(fileext = ".mtx")
    writeMM(x, path)
    script <- benchmarkFile("torch_baseline.py")
    lines <- system2(PYTHON, shQuote(c(
        "-W", "ignore", script, path, "--epochs", epochs, "--batch", batch
    )), stdout = TRUE)
    figures <- as.numeric(sub(".* ", "", lines))
    list(loss = figures[seq_len(epochs)], seconds = figures[epochs + 1])
}

epochSeconds <- function(x, ...) {
    run <- function(i) paperFit(x, 10, ...)$seconds[["training"]] / 10
    stats::median(vapply(1:3, run, 0))
}

# Products only: three for each dense layer, two for the entries that dropout
# leaves in the first.
epochGigaflops <- function(x) {
    dense <- 512 * nrow(x) + 2 * (512 * 128 + 128 * 32 + 32 * 2)
    (6 * dense * ncol(x) + 4 * 512 * length(x@x) / 2) / 1e9
}

baron <- wholeSet("baron_mouse1")$train
invisible(gc())
peak_mb <- peakOf(paperFit(baron, 2))
showTable("Memory above R with the data", cbind(peak_mb), 0)

torch <- lapply(1:4, function(i) torchFit(baron, 20, 256))
theirs <- sapply(torch, `[[`, "loss")
ours <- sapply(
    1:4, function(s) paperFit(baron, 20, seed = s)$value$history$loss
)
spread <- sqrt((apply(ours, 1, var) + apply(theirs, 1, var)) / 2)
loss <- data.frame(
    epoch = 1:20, vasc = rowMeans(ours), torch = rowMeans(theirs), spread,
    gap_in_spreads = abs(rowMeans(ours) - rowMeans(theirs)) / spread
)
showTable("Mean loss of four seeds, and the SD between seeds", loss, 1)

yan <- wholeSet("yan")$train
speed <- data.frame(
    row.names = c("baron_mouse1", "yan"),
    torch = c(median(sapply(torch, `[[`, 2)), torchFit(yan, 20, 32)$seconds),
    vasc = c(epochSeconds(baron), epochSeconds(yan)),
    one_thread = c(epochSeconds(baron, 1), epochSeconds(yan, 1))
)
speed$times_torch <- speed$torch / speed$vasc
speed$second_thread <- speed$one_thread / speed$vasc
speed$gflops <- c(epochGigaflops(baron), epochGigaflops(yan)) / speed$vasc
showTable("Seconds per epoch", speed)

targets <- vapply(vasc:::cpp_targets(), function(target) {
    vasc:::cpp_use_target(target)
    paperFit(baron, 5)$seconds[["training"]] / 5
}, 0)
showTable("Seconds per epoch by instruction set", t(targets))
showTable("OpenBLAS's sgemm on two threads", sgemmRate(), 0)
