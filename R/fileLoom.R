# Loom files, as loompy, scanpy and Bioconductor name their attributes.

describeLoom <- function(file, path, layer) {
    name <- "matrix"
    if (!is.null(layer)) {
        choosePart(layer, h5Children(file, "layers"), path, "layer")
        name <- paste0("layers/", layer)
    }
    read <- function(group, ...) h5First(file, paste0(group, "/", c(...)))
    list(
        matrix = list(
            name = name, layout = "dense_by_gene", dim = rev(h5Dim(file, name))
        ),
        symbols = read("row_attrs", "Gene", "var_names", "rownames"),
        ids = read("row_attrs", "Accession", "gene_ids"),
        cells = read("col_attrs", "CellID", "obs_names", "colnames"),
        logged = layerLogged(layer)
    )
}
