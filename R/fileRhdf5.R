# The few things that the readers ask of rhdf5. Shapes are in R's order, which
# is the reverse of HDF5's.

h5OpenFile <- function(path) rhdf5::H5Fopen(path, flags = "H5F_ACC_RDONLY")

# A handle that is closed when the caller returns.
h5Local <- function(handle, close, frame = parent.frame()) {
    force(handle)
    withr::defer(close(handle), frame)
    handle
}

h5Has <- function(file, name) {
    parent <- dirname(name)
    top <- parent %in% c(".", "/")
    (top || h5Has(file, parent) && h5IsGroup(file, parent)) &&
        rhdf5::H5Lexists(file, name)
}

h5IsGroup <- function(file, name) {
    object <- h5Local(rhdf5::H5Oopen(file, name), rhdf5::H5Oclose)
    rhdf5::H5Iget_type(object) == "H5I_GROUP"
}

h5Children <- function(file, name) {
    if (!h5Has(file, name) || !h5IsGroup(file, name)) return(character())
    group <- h5Local(rhdf5::H5Gopen(file, name), rhdf5::H5Gclose)
    rhdf5::h5ls(group, recursive = FALSE, datasetinfo = FALSE)$name
}

# The first of `attributes` that exists, or NULL. The others are left unread,
# since rhdf5 warns of types that it does not know.
h5Attribute <- function(file, name, attributes) {
    object <- h5Local(rhdf5::H5Oopen(file, name), rhdf5::H5Oclose)
    found <- Find(function(one) rhdf5::H5Aexists(object, one), attributes)
    if (is.null(found)) return(NULL)
    attribute <- h5Local(rhdf5::H5Aopen(object, found), rhdf5::H5Aclose)
    as.vector(rhdf5::H5Aread(attribute))
}

# rhdf5 gives h5py's logicals as a factor, and unsigned bytes as raw.
h5Vector <- function(values) {
    if (is.factor(values)) return(as.logical(levels(values))[values])
    if (is.raw(values)) return(as.integer(values))
    attributes(values) <- NULL
    values
}

# The first of `names` that exists, as a vector; else NULL.
h5First <- function(file, names) {
    name <- Find(function(name) h5Has(file, name), names)
    if (is.null(name)) return(NULL)
    h5Vector(rhdf5::h5read(file, name, bit64conversion = "double"))
}

h5Dim <- function(file, name) {
    data <- h5Local(rhdf5::H5Dopen(file, name), rhdf5::H5Dclose)
    space <- h5Local(rhdf5::H5Dget_space(data), rhdf5::H5Sclose)
    as.double(rhdf5::H5Sget_simple_extent_dims(space)$size)
}

# NULL unless it is stored in chunks.
h5Chunk <- function(file, name) {
    rhdf5::H5Dchunk_dims(h5Local(rhdf5::H5Dopen(file, name), rhdf5::H5Dclose))
}

# Increasing runs along one axis, as a vector. They are read as one selection,
# so that no chunk is decompressed twice. `corner` and `size` bound other axes.
h5Runs <- function(file, name, starts, counts, axis = 1, int64 = "double",
                   size = h5Dim(file, name), corner = rep(1, length(size))) {
    if (sum(counts) == 0) return(integer())
    data <- h5Local(rhdf5::H5Dopen(file, name), rhdf5::H5Dclose)
    from <- h5Local(rhdf5::H5Dget_space(data), rhdf5::H5Sclose)
    shape <- replace(size, axis, sum(counts))
    to <- h5Local(rhdf5::H5Screate_simple(shape), rhdf5::H5Sclose)
    op <- "H5S_SELECT_SET"
    for (k in which(counts > 0)) {
        rhdf5::H5Sselect_hyperslab(
            from, op,
            start = replace(corner, axis, starts[k]),
            count = rep(1, length(size)), block = replace(size, axis, counts[k])
        )
        op <- "H5S_SELECT_OR"
    }
    h5Vector(rhdf5::H5Dread(data, from, to, bit64conversion = int64))
}
