# Reading chosen cells from a matrix in an HDF5 file.

# Values held at a time where a layout makes us read more than we keep.
HDF5_STEP <- 2^22

# The closure travels to workers, so it holds neither names nor pointers.
hdf5Reader <- function(path, matrix, keep) {
    force(matrix)
    force(keep)
    force(path)
    function(cells) {
        if (!length(cells)) {
            x <- newSparse(NULL, 0, NULL, matrix$dim[1])
        } else {
            reader <- switch(matrix$layout,
                by_cell = readByCell, by_gene = readByGene, readDense
            )
            x <- reader(localHdf5(path), matrix, cells, path)
        }
        if (is.null(keep)) x else x[keep, , drop = FALSE]
    }
}

checkNonZeros <- function(n) {
    remedy <- "Pass the path to vasc() instead, which reads it in blocks."
    if (n > .Machine$integer.max) {
        fail(
            "One sparse matrix cannot hold ", withCommas(round(n)),
            " non-zero values. ", remedy
        )
    }
    # Asking the system costs more than reading a few values.
    if (n > 1e6) checkMemory(32 * n, "Reading this file whole", remedy)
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

readByCell <- function(file, matrix, cells, path) {
    span <- cells[length(cells)] - cells[1] + 2
    p <- as.double(readPart(file, matrix, "indptr", cells[1], span, path))
    cells <- cells - cells[1] + 1L
    runs <- cellRuns(cells)
    starts <- p[runs$first]
    counts <- p[runs$last + 1] - starts
    checkNonZeros(sum(counts))
    i <- readPart(file, matrix, "indices", starts + 1, counts, path)
    x <- readPart(file, matrix, "data", starts + 1, counts, path)
    p <- c(0, cumsum(p[cells + 1] - p[cells]))
    strictly(path, newSparse(i, p, x, matrix$dim[1]))
}

# A cell's values lie all over the file, so every call passes over all indices.
readByGene <- function(file, matrix, cells, path, step = HDF5_STEP) {
    p <- h5First(file, paste0(matrix$name, "/indptr"))
    total <- as.double(p[length(p)])
    checkNonZeros(total * length(cells) / matrix$dim[2])
    column <- integer(matrix$dim[2])
    column[cells] <- seq_along(cells)
    parts <- lapply(seq(0, max(total - 1, 0), by = step), function(start) {
        count <- min(step, total - start)
        read <- function(part) {
            readPart(file, matrix, part, start + 1, count, path)
        }
        j <- as.integer(read("indices"))
        if (!isTRUE(min(j, 0) == 0 && max(j, 0) < length(column))) {
            failFile(path, "it is damaged (a cell's index is out of range).")
        }
        j <- column[j + 1L]
        at <- which(j > 0)
        list(
            i = findInterval(start + at - 1, p), j = j[at],
            x = as.double(if (length(at)) read("data")[at])
        )
    })
    Matrix::drop0(Matrix::sparseMatrix(
        collect(parts, "i"), collect(parts, "j"),
        x = collect(parts, "x"), dims = c(matrix$dim[1], length(cells))
    ))
}

readDense <- function(file, matrix, cells, path, step = HDF5_STEP) {
    genes <- matrix$dim[1]
    axis <- if (matrix$layout == "dense") 2 else 1
    blocks <- split(cells, (seq_along(cells) - 1L) %/% ceiling(step / genes))
    sparseFromBlocks(length(blocks), genes, function(k) {
        runs <- cellRuns(blocks[[k]])
        counts <- runs$last - runs$first + 1
        values <- strictly(path, {
            h5Runs(file, matrix$name, runs$first, counts, axis)
        })
        if (axis == 1) t(array(values, c(sum(counts), genes))) else values
    }, check = checkNonZeros)
}
