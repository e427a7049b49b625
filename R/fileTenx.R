# The .h5 files of Cell Ranger and CellBender.

describeTenx <- function(file, path, genome) {
    groups <- h5Children(file, "/")
    groups <- groups[vapply(groups, isTenxGroup, NA, file = file)]
    if (!length(groups)) {
        failFile(path, "it is not a Cell Ranger, .h5ad or .loom file.")
    }
    # From version 3, all genomes share one matrix.
    if (identical(groups, "matrix") && !is.null(genome)) {
        failFile(path, "it does not keep genomes apart. Omit `genome`.")
    }
    group <- groups[choosePart(genome, groups, path, "genome")]
    read <- function(...) h5First(file, paste0(group, "/", c(...)))
    list(
        matrix = list(name = group, layout = "by_cell", dim = read("shape")),
        features = list(
            symbols = read("features/name", "gene_names"),
            ids = read("features/id", "genes"),
            types = read("features/feature_type")
        ),
        cells = read("barcodes"), logged = FALSE
    )
}

isTenxGroup <- function(name, file) {
    all(c("barcodes", "indptr", "shape") %in% h5Children(file, name))
}
