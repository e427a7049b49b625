# Time and memory from 1,000 to 1,000,000 simulated cells. Files of about 2 GB
# in all are kept in VASC_CACHE; `Rscript scale.R files` only writes them.

source("inst/benchmarks/common.R")
CACHE <- Sys.getenv("VASC_CACHE", tools::R_user_dir("vasc", "cache"))
SIZES <- 10^(3:6)

# The nine blood cell types of pbmc3k. Dendritic cells, which resemble
# monocytes, are made 0.1% of the cells.
pbmc <- loadSet("pbmc3k")
members <- split(seq_len(ncol(pbmc$expr)), pbmc$cells$label)
PROFILES <- sapply(members, function(cells) rowMeans(pbmc$expr[, cells]))
RARE <- grep("DC|endritic", colnames(PROFILES), value = TRUE)
SHARES <- replace(lengths(members), RARE, 0)
SHARES <- replace(0.999 * SHARES / sum(SHARES), RARE, 0.001)

# Sorted by type, which is the hard order for anything that reads in blocks.
labelsOf <- function(n) {
    rep(names(SHARES), diff(round(n * cumsum(c(0, SHARES)))))
}

# A Cell Ranger 3 file, compressed and chunked.
writeCells <- function(path, n) {
    rhdf5::h5createFile(path)
    rhdf5::h5createGroup(path, "matrix")
    rhdf5::h5createGroup(path, "matrix/features")
    put <- function(name, x, ...) {
        rhdf5::h5write(x, path, paste0("matrix/", name), ...)
    }
    for (name in c("matrix/data", "matrix/indices")) {
        rhdf5::h5createDataset(
            path, name, 0, maxdims = 2^31 - 1, storage.mode = "integer",
            chunk = 80000, level = 1
        )
    }
    label <- labelsOf(n)
    pieces <- rle(paste(label, ceiling(seq_len(n) / 20000)))$lengths
    ends <- 0L
    for (i in seq_along(pieces)) {
        profile <- PROFILES[, label[length(ends)], drop = FALSE]
        x <- simulateCells(pieces[i], profiles = profile, seed = i)$counts
        done <- ends[length(ends)]
        parts <- list(data = as.integer(x@x), indices = x@i)
        for (name in names(parts)) {
            rhdf5::h5set_extent(
                path, paste0("matrix/", name), done + length(x@x)
            )
            put(name, parts[[name]], start = done + 1, count = length(x@x))
        }
        ends <- c(ends, done + x@p[-1])
    }
    put("indptr", ends)
    put("shape", c(nrow(PROFILES), as.integer(n)))
    put("barcodes", paste0("cell", seq_len(n)))
    put("features/id", rownames(PROFILES))
    put("features/name", rownames(PROFILES))
    put("features/feature_type", rep("Gene Expression", nrow(PROFILES)))
}

fileOf <- function(n) {
    path <- file.path(CACHE, sprintf("simulated-%.0f.h5", n))
    if (!file.exists(path)) {
        dir.create(CACHE, showWarnings = FALSE, recursive = TRUE)
        partial <- withr::local_tempfile(tmpdir = CACHE)
        suppressMessages(writeCells(partial, n))
        file.rename(partial, path)
    }
    path
}

quality <- function(map, label) {
    rare <- label == RARE
    c(
        accuracy = voteAccuracy(map, label),
        rare_purity = if (sum(rare) > 30) purity(map, label, rare) else NA
    )
}

# In a new process, so that the peak is this call's.
mapFile <- function(path, memoryOf) {
    loadNamespace("rhdf5")
    seconds <- function(call) system.time(call)[["elapsed"]]
    fitting <- seconds(fit <- vasc::vasc(path, seed = 1, n_threads = 2))
    peak <- memoryOf("VmHWM")
    source <- vasc:::asSource(path)
    reading <- seconds(
        for (i in vasc:::blockRanges(source, NULL)) source$read(i)
    )
    list(map = fit$embedding, cost = c(
        seconds = fitting, seconds_to_read_once = reading, peak_mb = peak
    ))
}

paths <- vapply(SIZES, fileOf, "")
if (length(commandArgs(trailingOnly = TRUE)) > 0) quit()

showTable("From a file", t(mapply(function(n, path) {
    run <- callr::r(mapFile, list(path, memoryOf))
    c(cells = n, run$cost, quality(run$map, labelsOf(n)))
}, SIZES, paths)))

order <- withr::with_seed(1, sample(1e5))
x <- readExpression(fileOf(1e5))[, order]
label <- labelsOf(1e5)[order]
invisible(list(vasc(x[, 1:500]), peerMap(x[, 1:500])))
ours <- timeCall(run <- timeStages(vasc(x, seed = 1, n_threads = 2)))
theirs <- timeCall(peer <- withr::with_seed(1, peerMap(x, "umap")))
showTable("100,000 shuffled cells in memory", rbind(
    vasc = c(ours["net"], quality(run$value$embedding, label)),
    umap = c(theirs["net"], quality(peer, label))
))
showTable("Seconds by stage", t(run$seconds), 1)
cat("\nGenes:", nrow(x), " Detected per cell:", round(length(x@x) / 1e5), "\n")
