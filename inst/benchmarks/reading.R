# How long files take to read, beside data.table::fread() or rhdf5 alone, and
# how time and memory grow from a tenth of the size. Simulated data, two
# threads. `Rscript reading.R pattern` runs only some formats.

suppressPackageStartupMessages(library(vasc))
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

writeMtx <- function(x, path) {
    data.table::fwrite(list(c(
        "%%MatrixMarket matrix coordinate integer general",
        paste(nrow(x), ncol(x), length(x@x))
    )), path, quote = FALSE)
    entries <- list(x@i + 1L, rep(seq_len(ncol(x)), diff(x@p)), as.integer(x@x))
    data.table::fwrite(entries, path, sep = " ", append = TRUE)
    writeLines(rownames(x), file.path(dirname(path), "genes.tsv"))
    writeLines(colnames(x), file.path(dirname(path), "barcodes.tsv"))
}

writeCsv <- function(x, path) {
    distinct <- as.matrix(x[, 1:250])
    columns <- lapply(1:250, function(j) as.integer(distinct[, j]))
    columns <- stats::setNames(rep_len(columns, ncol(x)), colnames(x))
    data.table::fwrite(c(list(gene = rownames(x)), columns), path)
}

zipped <- function(write) {
    function(x, path) {
        write(x, plain <- sub("[.]gz$", "", path))
        to <- gzfile(path, "wb", compression = 1)
        writeBin(readBin(plain, "raw", file.size(plain)), to)
        close(to)
        unlink(plain)
    }
}

putValues <- function(values, path, name, chunk) {
    size <- if (is.matrix(values)) dim(values) else length(values)
    storage.mode(values) <- "integer"
    rhdf5::h5createDataset(
        path, name, size, storage.mode = "integer", chunk = chunk, level = 1,
        shuffle = FALSE
    )
    rhdf5::h5write(values, path, name)
}

h5adWriter <- function(format) {
    function(x, path) {
        stored <- if (format == "csc") Matrix::t(x) else x
        rhdf5::h5createFile(path)
        rhdf5::h5createGroup(path, "X")
        putValues(stored@x, path, "X/data", 65536)
        putValues(stored@i, path, "X/indices", 65536)
        rhdf5::h5write(stored@p, path, "X/indptr")
        file <- rhdf5::H5Fopen(path)
        group <- rhdf5::H5Gopen(file, "X")
        rhdf5::h5writeAttribute(rev(dim(x)), group, "shape")
        rhdf5::h5writeAttribute(format, group, "encoding-type")
        rhdf5::h5closeAll()
    }
}

writeLoom <- function(x, path) {
    rhdf5::h5createFile(path)
    rhdf5::h5createGroup(path, "row_attrs")
    putValues(as.matrix(Matrix::t(x)), path, "matrix", c(64, 64))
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

newCase <- function(cells, write, read = readWhole, peer = parseText) {
    list(cells = cells, write = write, read = read, peer = peer)
}

CASES <- list(
    matrix.mtx = newCase(20000, writeMtx),
    matrix.mtx.gz = newCase(20000, zipped(writeMtx)),
    table.csv = newCase(5000, writeCsv),
    table.csv.gz = newCase(5000, zipped(writeCsv)),
    by_cell.h5ad = newCase(20000, h5adWriter("csr"), readBlocks, readStored),
    by_gene.h5ad = newCase(20000, h5adWriter("csc"), readBlocks, readStored),
    dense.loom = newCase(2500, writeLoom, readBlocks, readStored)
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
        case$write(simulate(cells), path)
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

wanted <- grep(c(commandArgs(TRUE), "")[1], names(CASES), value = TRUE)
print(round(t(sapply(wanted, runCase)), 2))
