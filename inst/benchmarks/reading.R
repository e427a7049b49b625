# How long files take to read, beside data.table::fread() or rhdf5 alone, and
# how time and memory grow from a tenth of the size. Simulated data, two
# threads. Arguments that name some of CASES keep it to those.

source("inst/benchmarks/common.R")
source(benchmarkFile("writers.R"))
THREADS <- 2
GENES <- 10000
DIR <- tempfile()

# About 700 genes a cell. A few distinct cells are repeated, to be quick.
simulate <- function(cells) {
    x <- withr::with_seed(1, {
        rate <- stats::rlnorm(GENES, -4, 2)
        matrix(stats::rpois(GENES * 250, rate), GENES)
    })
    x <- methods::as(x, "CsparseMatrix")[, rep_len(1:250, cells)]
    dimnames(x) <- list(paste0("G", 1:GENES), paste0("C", seq_len(cells)))
    x
}

# As fread() does with R.utils, a gzipped file is unpacked first.
parseText <- function(path) {
    if (endsWith(path, ".gz")) {
        from <- withr::local_connection(gzfile(path, "rb"))
        to <- file(path <- withr::local_tempfile(), "wb")
        while (length(bytes <- readBin(from, "raw", 2^20))) writeBin(bytes, to)
        close(to)
    }
    mtx <- startsWith(readLines(path, 1), "%")
    data.table::fread(path, skip = 2 * mtx, nThread = THREADS)
}

readStored <- function(path) rhdf5::h5read(path, "/")

readWhole <- function(path) readExpression(path, n_threads = THREADS)

# As vasc() and predict() read a path.
readBlocks <- function(path) {
    source <- vasc:::asSource(path)
    for (cells in vasc:::blockRanges(source, 1000)) source$read(cells)
}

newCase <- function(cells, read = readWhole, peer = parseText) {
    list(cells = cells, read = read, peer = peer)
}

CASES <- list(
    matrix.mtx = newCase(20000), matrix.mtx.gz = newCase(20000),
    table.csv = newCase(5000), table.csv.gz = newCase(5000),
    by_cell.h5ad = newCase(20000, readBlocks, readStored),
    by_gene.h5ad = newCase(20000, readBlocks, readStored),
    dense.loom = newCase(2500, readBlocks, readStored)
)

# The better of two runs, and the peak of R's heap in MB.
measure <- function(read, path) {
    before <- sum(gc(reset = TRUE)[, 2])
    run <- function() {
        system.time(suppressMessages(read(path)), gcFirst = FALSE)[["elapsed"]]
    }
    seconds <- run()
    peak <- gc()
    c(seconds = min(seconds, run()), mb = sum(peak[, ncol(peak)]) - before)
}

runCase <- function(name) {
    case <- CASES[[name]]
    path <- file.path(DIR, name)
    at <- lapply(case$cells * c(0.1, 1), function(cells) {
        unlink(DIR, recursive = TRUE)
        dir.create(DIR)
        WRITERS[[name]](simulate(cells), path)
        measure(case$read, path)
    })
    peer <- measure(case$peer, path)[["seconds"]]
    growth <- at[[2]] / at[[1]]
    c(
        cells = case$cells, at[[2]], peer_seconds = peer,
        times_peer = at[[2]][["seconds"]] / peer,
        time_growth = growth[["seconds"]], memory_growth = growth[["mb"]]
    )
}

showTable("Reading", t(sapply(wanted(names(CASES)), runCase)), 2)
