# Small files in each format, written from one known matrix.

FILE_LINES <- c(
    "gene,c1,c2,c3", "Actb,1200,0,3.5", "nan,0,12.25,7", "Sox2,5,0,0"
)

fileMatrix <- function() {
    Matrix::sparseMatrix(
        c(1, 3, 2, 1, 2), c(1, 1, 2, 3, 3),
        x = c(1200, 5, 12.25, 3.5, 7),
        dimnames = list(c("Actb", "nan", "Sox2"), c("c1", "c2", "c3"))
    )
}

textFile <- function(lines, path = tempfile(fileext = ".csv"), end = "\n") {
    to <- if (endsWith(path, ".gz")) gzfile(path, "wb") else file(path, "wb")
    on.exit(close(to))
    writeLines(lines, to, sep = end, useBytes = TRUE)
    path
}

cutFile <- function(path, bytes) {
    writeBin(readBin(path, "raw", file.size(path) - bytes), path)
    path
}

readQuietly <- function(...) suppressMessages(readExpression(...))

readAsTable <- function(lines, ...) readQuietly(textFile(lines), ...)

# `parts` is a named list of datasets; groups are made as their names need.
hdf5File <- function(parts, attributes = list()) {
    skip_if_not_installed("rhdf5")
    path <- tempfile()
    file <- rhdf5::H5Fcreate(path)
    on.exit(rhdf5::H5Fclose(file))
    groups <- dirname(names(parts))
    groups <- c(groups, dirname(groups), dirname(dirname(groups)))
    for (group in setdiff(sort(groups), ".")) {
        rhdf5::h5createGroup(file, group)
    }
    for (name in names(parts)) rhdf5::h5write(parts[[name]], file, name)
    for (name in names(attributes)) {
        object <- rhdf5::H5Oopen(file, dirname(name))
        rhdf5::h5writeAttribute(attributes[[name]], object, basename(name))
        rhdf5::H5Oclose(object)
    }
    path
}

under <- function(group, ...) {
    parts <- list(...)
    stats::setNames(parts, paste0(group, "/", names(parts)))
}

# Rows descend within each cell, as Cell Ranger writes them.
tenxFile <- function(x, ...) {
    at <- order(rep(seq_len(ncol(x)), diff(x@p)), -x@i)
    hdf5File(utils::modifyList(under(
        "matrix",
        data = x@x[at], indices = x@i[at], indptr = x@p, shape = dim(x),
        barcodes = colnames(x), "features/name" = rownames(x)
    ), if (...length()) under("matrix", ...) else list()))
}

h5adFile <- function(x, layout = "dense", more = list()) {
    stored <- if (layout == "csc") Matrix::t(x) else x
    parts <- under("X", data = stored@x, indices = stored@i, indptr = stored@p)
    about <- under(
        "X",
        shape = rev(dim(x)), "encoding-type" = paste0(layout, "_matrix")
    )
    if (layout == "dense") {
        parts <- list(X = unname(as.matrix(x)))
        about <- list()
    }
    hdf5File(
        c(parts, list("obs/i" = colnames(x), "var/i" = rownames(x)), more),
        c(about, list("obs/_index" = "i", "var/_index" = "i"))
    )
}

loomFile <- function(x, more = list()) {
    hdf5File(c(more, list(
        matrix = t(unname(as.matrix(x))), "row_attrs/Gene" = rownames(x),
        "col_attrs/CellID" = colnames(x)
    )))
}

tableFile <- function(x) {
    frame <- data.frame(gene = rownames(x), as.matrix(x), check.names = FALSE)
    data.table::fwrite(frame, path <- tempfile(fileext = ".csv"), nThread = 1)
    path
}

# Each of `...` is a file's lines, or a matrix for Matrix Market.
folderWith <- function(..., folder = tempfile()) {
    files <- list(...)
    for (name in names(files)) {
        path <- file.path(folder, name)
        dir.create(dirname(path), showWarnings = FALSE, recursive = TRUE)
        write <- if (is.character(files[[name]])) textFile else Matrix::writeMM
        write(files[[name]], path)
    }
    folder
}

withoutNames <- function(x) {
    x@Dimnames <- list(NULL, NULL)
    x
}
