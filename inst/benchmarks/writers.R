# Writes a sparse matrix of counts in each file format.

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
    dense <- as.matrix(x)
    columns <- lapply(named(colnames(x)), function(j) as.integer(dense[, j]))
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

# A Cell Ranger 3 file, compressed and chunked. `pieceAt` gives each of the
# `pieces` of cells in turn, so that they need not fit in memory together.
writeTenx <- function(pieceAt, pieces, path) {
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
    ends <- 0L
    for (piece in pieces) {
        x <- pieceAt(piece)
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
    put("shape", c(nrow(x), length(ends) - 1L))
    put("barcodes", paste0("cell", seq_along(ends[-1])))
    put("features/id", rownames(x))
    put("features/name", rownames(x))
    put("features/feature_type", rep("Gene Expression", nrow(x)))
}

# By the name of the file that each writes.
WRITERS <- list(
    matrix.mtx = writeMtx, matrix.mtx.gz = zipped(writeMtx),
    table.csv = writeCsv, table.csv.gz = zipped(writeCsv),
    by_cell.h5ad = h5adWriter("csr"), by_gene.h5ad = h5adWriter("csc"),
    dense.loom = writeLoom,
    tenx.h5 = function(x, path) writeTenx(identity, list(x), path)
)
