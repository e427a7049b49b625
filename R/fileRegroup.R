# Matrices whose cells lie all over the file. One pass sorts their values into
# buckets of cells in tempdir(), from which any block is then quick to read.

readRegrouped <- function(file, matrix, cells, rows, cache, path) {
    # A worker on another machine makes its own.
    if (is.null(cache$buckets) || !dir.exists(cache$buckets$folder)) {
        cache$buckets <- regroup(file, matrix, path)
    }
    buckets <- cache$buckets
    checkNonZeros(sum(buckets$sizes) * length(cells) / matrix$dim[2], 64)
    strictly(path, {
        found <- cpp_read_buckets(buckets$folder, cells - 1L, buckets$sizes)
        cpp_sparse_from_triplets(
            found$i, found$j, found$x, rows, length(cells), first = 0,
            n_threads = 1
        )
    })
}

# The buckets are deleted with the environment that this returns.
regroup <- function(file, matrix, path, step = HDF5_STEP) {
    checkMemory(
        48 * prod(matrix$chunk), "Reading one chunk of this file",
        "Save it again in smaller chunks."
    )
    buckets <- new.env(parent = emptyenv())
    buckets$folder <- enc2native(tempfile("cells"))
    buckets$sizes <- 0
    dir.create(buckets$folder)
    reg.finalizer(buckets, removeBuckets)
    add <- function(genes, cells, values) {
        added <- strictly(path, cpp_fill_buckets(
            buckets$folder, genes, cells, values, matrix$dim[2]
        ))
        if (!length(added)) failNoRoom(path)
        buckets$sizes <- buckets$sizes + added
    }
    scan <- if (isDense(matrix)) scanDense else scanSparse
    scan(file, matrix, add, path, step)
    buckets
}

removeBuckets <- function(buckets) unlink(buckets$folder, recursive = TRUE)

# These call add(genes, cells, values), counted from 0, on whole chunks.
scanSparse <- function(file, matrix, add, path, step) {
    p <- as.double(h5First(file, paste0(matrix$name, "/indptr")))
    total <- p[length(p)]
    step <- wholeUnits(matrix$chunk, step)
    for (start in seq(0, max(total - 1, 0), by = step)) {
        count <- min(step, total - start)
        minor <- readPart(file, matrix, "indices", start + 1, count, path)
        values <- readPart(file, matrix, "data", start + 1, count, path)
        within <- diff(pmin(pmax(p, start), start + count))
        major <- rep.int(seq_along(within) - 1L, within)
        if (matrix$layout == "by_gene") {
            add(major, minor, values)
        } else {
            add(minor, major, values)
        }
    }
}

scanDense <- function(file, matrix, add, path, step) {
    width <- matrix$chunk[2]
    height <- wholeUnits(matrix$chunk[1], step / width)
    for (start in seq(1, matrix$dim[2], by = width)) {
        cells <- start:min(start + width - 1, matrix$dim[2])
        for (first in seq(1, matrix$dim[1], by = height)) {
            n_genes <- min(height, matrix$dim[1] - first + 1)
            x <- readTile(file, matrix, cells, first, n_genes, path)
            add(x@i + first - 1, rep.int(cells - 1L, diff(x@p)), x@x)
        }
    }
}
