# Opening HDF5 files. Each format describes itself as a list of `matrix` (name,
# layout, dim), `symbols`, `ids`, `types`, `cells` and `logged`.

openHdf5 <- function(path, use_ids, genome, layer) {
    needPackage("rhdf5", "to read .h5, .h5ad and .loom files")
    file <- localHdf5(path)
    about <- strictly(path, describeHdf5(file, path, genome, layer))
    matrix <- about$matrix
    if (length(matrix$dim) != 2 || !isWithin(matrix$dim, 1, Inf, TRUE)) {
        failFile(path, "it has no matrix of genes and cells.")
    }
    checkShape(matrix$dim[1], matrix$dim[2])
    matrix$dim <- as.integer(matrix$dim)
    if (matrix$layout %in% c("by_cell", "by_gene")) {
        strictly(path, checkPointers(file, matrix))
    }
    for (names in about[c("symbols", "ids", "types")]) {
        checkNameCounts(list(names, about$cells), matrix$dim, path)
    }
    genes <- describeGenes(about$symbols, about$ids, about$types, use_ids, path)
    dim <- matrix$dim
    if (!is.null(genes$keep)) dim[1] <- length(genes$keep)
    asNames <- function(names) if (!is.null(names)) as.character(names)
    list(
        dim = dim, dimnames = lapply(list(genes$names, about$cells), asNames),
        read = hdf5Reader(path, matrix, genes$keep), on_disk = TRUE,
        logged = about$logged
    )
}

describeHdf5 <- function(file, path, genome, layer) {
    if (h5Has(file, "obs")) return(describeH5ad(file, path, layer))
    if (h5Has(file, "row_attrs")) return(describeLoom(file, path, layer))
    describeTenx(file, path, genome)
}

checkPointers <- function(file, matrix) {
    names <- paste0(matrix$name, c("/indptr", "/indices", "/data"))
    p <- h5First(file, names[1])
    major <- matrix$dim[if (matrix$layout == "by_cell") 2 else 1]
    stored <- min(h5Dim(file, names[2]), h5Dim(file, names[3]))
    ok <- length(p) == major + 1 && p[1] == 0 && !is.unsorted(p) &&
        p[length(p)] <= stored
    if (!isTRUE(ok)) fail("its pointers do not fit its values")
}

# Open until the caller returns.
localHdf5 <- function(path, frame = parent.frame()) {
    file <- strictly(path, rhdf5::H5Fopen(path, flags = "H5F_ACC_RDONLY"))
    withr::defer(rhdf5::H5Fclose(file), frame)
    file
}

h5Has <- function(file, name) rhdf5::H5Lexists(file, name)

h5IsGroup <- function(file, name) {
    object <- rhdf5::H5Oopen(file, name)
    on.exit(rhdf5::H5Oclose(object))
    rhdf5::H5Iget_type(object) == "H5I_GROUP"
}

h5Children <- function(file, name) {
    if (!h5Has(file, name) || !h5IsGroup(file, name)) return(character())
    group <- rhdf5::H5Gopen(file, name)
    on.exit(rhdf5::H5Gclose(group))
    rhdf5::h5ls(group, recursive = FALSE, datasetinfo = FALSE)$name
}

# The first of `names` that exists, as a vector; else NULL.
h5First <- function(file, names) {
    name <- Find(function(name) h5Has(file, name), names)
    if (is.null(name)) return(NULL)
    as.vector(rhdf5::h5read(file, name, bit64conversion = "double"))
}

# In R's order, which is the reverse of HDF5's.
h5Dim <- function(file, name) {
    data <- rhdf5::H5Dopen(file, name)
    on.exit(rhdf5::H5Dclose(data))
    space <- rhdf5::H5Dget_space(data)
    on.exit(rhdf5::H5Sclose(space), add = TRUE)
    as.double(rhdf5::H5Sget_simple_extent_dims(space)$size)
}

# Increasing runs along one axis, as a vector. They are read as one selection,
# so that no chunk is decompressed twice.
h5Runs <- function(file, name, starts, counts, axis = 1, int64 = "double") {
    if (sum(counts) == 0) return(integer())
    dim <- h5Dim(file, name)
    ones <- rep(1, length(dim))
    data <- rhdf5::H5Dopen(file, name)
    on.exit(rhdf5::H5Dclose(data))
    from <- rhdf5::H5Dget_space(data)
    on.exit(rhdf5::H5Sclose(from), add = TRUE)
    to <- rhdf5::H5Screate_simple(replace(dim, axis, sum(counts)))
    on.exit(rhdf5::H5Sclose(to), add = TRUE)
    op <- "H5S_SELECT_SET"
    for (k in which(counts > 0)) {
        rhdf5::H5Sselect_hyperslab(
            from, op,
            start = replace(ones, axis, starts[k]), count = ones,
            block = replace(dim, axis, counts[k])
        )
        op <- "H5S_SELECT_OR"
    }
    values <- rhdf5::H5Dread(data, from, to, bit64conversion = int64)
    dim(values) <- NULL
    values
}
