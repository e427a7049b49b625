# Reading chosen cells from a matrix in an HDF5 file. `rows` says where each of
# its rows goes, as describeGenes() gives it.

# Values held at a time where a layout makes us read more than we keep.
HDF5_STEP <- 2^22

# The closure travels to workers, so it holds neither names nor pointers.
hdf5Reader <- function(path, stamp, matrix, rows) {
    force(list(path, stamp, matrix, rows))
    cache <- new.env(parent = emptyenv())
    function(cells) {
        file <- localHdf5(path, stamp)
        x <- readCells(file, matrix, cells, rows, cache, path)
        checkUnchanged(path, stamp)
        x
    }
}

readCells <- function(file, matrix, cells, rows, cache, path) {
    if (!length(cells)) return(cpp_sparse_from_runs(0L[0], 0[0], 0[0], rows))
    whole <- length(cells) == matrix$dim[2]
    if (whole && matrix$layout == "by_gene") {
        genes <- which(rows >= 0)
        return(Matrix::t(readRuns(file, matrix, genes, cells - 1L, path)))
    }
    if (isScattered(matrix) && (!whole || isDense(matrix))) {
        return(readRegrouped(file, matrix, cells, rows, cache, path))
    }
    read <- if (isDense(matrix)) readDense else readRuns
    read(file, matrix, cells, rows, path)
}

# Whether reading a few cells means reading very many.
isScattered <- function(matrix) {
    if (!isDense(matrix)) {
        return(matrix$layout == "by_gene" || matrix$chunk > HDF5_STEP / 4)
    }
    as.double(matrix$chunk[2]) * matrix$dim[1] > 4 * HDF5_STEP
}

# `bytes` for each: as read, in the result, and in a copy with only genes.
checkNonZeros <- function(n, bytes = 36) {
    remedy <- "Pass the path to vasc() instead, which reads it in blocks."
    if (n > .Machine$integer.max) {
        fail(
            "One sparse matrix cannot hold ", withCommas(round(n)),
            " non-zero values. ", remedy
        )
    }
    checkMemory(bytes * n, "Reading this file whole", remedy)
}

# The first and last of each run of consecutive cells.
cellRuns <- function(cells) {
    gap <- diff(cells) != 1
    list(first = cells[c(TRUE, gap)], last = cells[c(gap, TRUE)])
}

readPart <- function(file, matrix, part, starts, counts, path) {
    name <- paste0(matrix$name, "/", part)
    int64 <- if (part == "indices") "int" else "double"
    strictly(path, h5Runs(file, name, starts, counts, int64 = int64))
}

# Some of a sparse matrix's stored columns, be they cells or genes.
readRuns <- function(file, matrix, columns, rows, path) {
    span <- columns[length(columns)] - columns[1] + 2
    p <- as.double(readPart(file, matrix, "indptr", columns[1], span, path))
    columns <- columns - columns[1] + 1L
    runs <- cellRuns(columns)
    starts <- p[runs$first]
    counts <- p[runs$last + 1] - starts
    checkNonZeros(sum(counts))
    i <- readPart(file, matrix, "indices", starts + 1, counts, path)
    x <- readPart(file, matrix, "data", starts + 1, counts, path)
    strictly(path, cpp_sparse_from_runs(i, diff(p)[columns], x, rows))
}

# The largest multiple of `unit` that is within `most`, or else one.
wholeUnits <- function(unit, most) unit * max(1, most %/% unit)

readDense <- function(file, matrix, cells, rows, path, step = HDF5_STEP) {
    width <- wholeUnits(matrix$chunk[2], step / matrix$dim[1])
    groups <- split(cells, (cells - 1L) %/% as.integer(width))
    parts <- vector("list", length(groups))
    total <- 0
    for (k in seq_along(groups)) {
        x <- readTile(file, matrix, groups[[k]], 1, matrix$dim[1], path)
        total <- total + length(x@x)
        checkNonZeros(total)
        parts[[k]] <- list(i = x@i, n = diff(x@p), x = x@x)
    }
    cpp_sparse_from_runs(
        collect(parts, "i"), collect(parts, "n"), collect(parts, "x"), rows
    )
}

# `n_genes` genes from the `first` on, of some cells of a dense matrix.
readTile <- function(file, matrix, cells, first, n_genes, path) {
    by_gene <- matrix$layout == "dense_by_gene"
    turn <- if (by_gene) rev else identity
    size <- turn(c(n_genes, length(cells)))
    runs <- cellRuns(cells)
    values <- strictly(path, h5Runs(
        file, matrix$name, runs$first, runs$last - runs$first + 1,
        axis = 2 - by_gene, size = size, corner = turn(c(first, 1))
    ))
    dim(values) <- size
    strictly(path, denseToSparse(values, seq_along(cells), by_gene))
}
