# Opening HDF5 files. Each format describes itself as a list of `matrix` (name,
# layout, dim), `features`, `cells`, `logged`, and maybe `part`, `cell_tables`.

openHdf5 <- function(path, options) {
    needPackage("rhdf5", "to read .h5, .h5ad, .h5mu and .loom files")
    stamp <- fileStamp(path)
    file <- localHdf5(path, stamp)
    about <- strictly(path, describeHdf5(file, path, options))
    matrix <- checkedMatrix(file, about$matrix, path)
    for (names in about$features) {
        checkNameCounts(list(names, about$cells), matrix$dim, path)
    }
    features <- lapply(about$features, asNames)
    genes <- describeGenes(features, matrix$dim[1], options$use_ids, path)
    n_cells <- matrix$dim[2]
    list(
        dim = c(sum(genes$rows >= 0), n_cells),
        dimnames = list(genes$names, distinctCells(asNames(about$cells))),
        read = hdf5Reader(path, stamp, matrix, genes$rows), on_disk = TRUE,
        logged = about$logged, part = about$part, cells_in_rows = FALSE,
        annotation = if (!is.null(about$cell_tables)) {
            annotationReader(path, stamp, about$cell_tables, n_cells)
        }
    )
}

# anndata's concat() leaves the barcodes that its samples share.
distinctCells <- function(cells) {
    if (!anyDuplicated(cells)) return(cells)
    message("Numbered the repeated cell names ", listSome(repeats(cells)), ".")
    make.unique(cells)
}

describeHdf5 <- function(file, path, options) {
    if (h5Has(file, "row_attrs")) return(describeLoom(file, path, options))
    root <- h5adRoot(file, path, options$modality)
    if (!is.null(root)) return(describeH5ad(file, root, path, options))
    describeTenx(file, path, options$genome)
}

# Adds `chunk`: how many values, or genes and cells, are stored as one.
checkedMatrix <- function(file, matrix, path) {
    if (length(matrix$dim) != 2 || !isWithin(matrix$dim, 1, Inf, TRUE)) {
        failFile(path, "it has no matrix of genes and cells.")
    }
    checkShape(matrix$dim[1], matrix$dim[2])
    matrix$dim <- as.integer(matrix$dim)
    if (isDense(matrix)) {
        chunk <- h5Chunk(file, matrix$name)
        if (is.null(chunk)) chunk <- c(h5Dim(file, matrix$name)[1], 1)
        matrix$chunk <- if (matrix$layout == "dense") chunk else rev(chunk)
    } else {
        strictly(path, checkPointers(file, matrix))
        matrix$chunk <- max(1, h5Chunk(file, paste0(matrix$name, "/data")))
    }
    matrix
}

isDense <- function(matrix) startsWith(matrix$layout, "dense")

checkPointers <- function(file, matrix) {
    names <- paste0(matrix$name, c("/indptr", "/indices", "/data"))
    p <- h5First(file, names[1])
    major <- matrix$dim[if (matrix$layout == "by_cell") 2 else 1]
    stored <- min(h5Dim(file, names[2]), h5Dim(file, names[3]))
    ok <- length(p) == major + 1 && p[1] == 0 && !is.unsorted(p) &&
        p[length(p)] <= stored
    if (!isTRUE(ok)) fail("its pointers do not fit its values")
}

checkUnchanged <- function(path, stamp) {
    if (!identical(fileStamp(path), stamp)) {
        failFile(
            path, "it was changed or removed while it was being read. Try ",
            "again once nothing writes to it."
        )
    }
}

# Open until the caller returns.
localHdf5 <- function(path, stamp = fileStamp(path), frame = parent.frame()) {
    checkUnchanged(path, stamp)
    h5Local(strictly(path, h5OpenFile(path)), rhdf5::H5Fclose, frame)
}

# The format's version, or NA for other files. MuData puts 512 bytes before it.
hdf5Version <- function(path) {
    bytes <- readBin(path, "raw", 4096)
    as.integer(bytes)[grepRaw("\x89HDF\r\n", bytes, fixed = TRUE)[1] + 8]
}

# Stops if what HDF5 `said` has another cause than damage.
explainHdf5 <- function(path, said) {
    rhdf5::h5errorHandling("verbose")
    on.exit(rhdf5::h5errorHandling())
    why <- try(rhdf5::H5Fclose(h5OpenFile(path)), silent = TRUE)
    if (any(grepl("lock file", why))) {
        failFile(path, "another program has locked it. Close it there first.")
    }
    newer <- isTRUE(hdf5Version(path) >= 3) && !any(grepl("truncated", why))
    if (newer || grepl("filters", said)) {
        failFile(
            path, "it needs a newer HDF5 or another compression than rhdf5 ",
            "has, or is still open for writing (", said, "). Update rhdf5, or ",
            "save it again with its writer's default settings."
        )
    }
}
