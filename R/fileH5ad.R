# AnnData files, from the layout of anndata 0.6 on, and MuData's sets of them.

# "" or the group that holds the object, with a slash; else NULL.
h5adRoot <- function(file, path, modality) {
    all <- h5Children(file, "mod")
    if (length(all) || !is.null(modality)) {
        rna <- all[isLabel(labelKeys(all), "(sc|sn|m)?rna(seq)?", GENE_TYPE)]
        if (is.null(modality) && length(rna) == 1) modality <- rna
        modality <- all[choosePart(modality, all, path, "modality")]
        return(paste0("mod/", modality, "/"))
    }
    isRoot <- function(root) {
        any(c("X", "obs") %in% h5Children(file, paste0("/", root)))
    }
    if (isRoot("")) return("")
    roots <- Filter(isRoot, paste0(h5Children(file, "/"), "/"))
    if (length(roots) == 1) roots
}

describeH5ad <- function(file, root, path, options) {
    places <- c(X = "X", raw = "raw/X", raw = "raw.X")
    places[] <- paste0(root, places)
    places <- c(places, h5Layers(file, root))
    chosen <- chooseMatrix(file, places, options, path)
    noteReading(chosen$name, path)
    # `raw` has its own genes, often more.
    raw <- chosen$name %in% places[2:3]
    var <- if (raw) sub("X$", "var", chosen$name) else paste0(root, "var")
    obs <- paste0(root, "obs")
    c(chosen, list(
        matrix = h5adMatrix(file, chosen$name),
        features = h5Features(file, var, h5adIndex(file, var)),
        cells = h5adIndex(file, obs),
        cell_tables = c(obs, if (startsWith(root, "mod/")) "obs")
    ))
}

h5adMatrix <- function(file, name) {
    if (!h5IsGroup(file, name)) {
        return(list(name = name, layout = "dense", dim = h5Dim(file, name)))
    }
    format <- h5Attribute(file, name, c("encoding-type", "h5sparse_format"))
    list(
        name = name,
        layout = if (startsWith(format, "csr")) "by_cell" else "by_gene",
        dim = rev(h5Attribute(file, name, c("shape", "h5sparse_shape")))
    )
}

h5adIndex <- function(file, table) {
    labels <- h5Labels(file, table)
    if (!length(labels)) return(NULL)
    index <- c(h5Attribute(file, table, "_index"), "_index", "index")
    if (!h5IsGroup(file, table)) index <- labels
    index <- intersect(index, labels)
    if (length(index)) h5Column(file, table, index[1])
}
