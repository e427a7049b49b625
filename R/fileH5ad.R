# AnnData files, from the layout of anndata 0.6 on.

describeH5ad <- function(file, path, layer) {
    layers <- h5Children(file, "layers")
    places <- c(
        stats::setNames(sprintf("layers/%s", layers), layers),
        X = "X", raw = "raw/X", raw = "raw.X"
    )
    places <- places[vapply(places, h5Has, NA, file = file)]
    if (is.null(layer)) layer <- defaultLayer(file, places, path)
    name <- places[[choosePart(layer, names(places), path, "layer")]]
    message("Reading ", name, " from \"", basename(path), "\".")
    # `raw` has its own genes, often more.
    var <- if (startsWith(name, "raw")) sub("X$", "var", name) else "var"
    list(
        matrix = h5adMatrix(file, name),
        symbols = h5adIndex(file, var),
        ids = h5adColumn(file, var, "gene_ids"),
        types = h5adColumn(file, var, "feature_types"),
        cells = h5adIndex(file, "obs"), logged = layerLogged(layer)
    )
}

COUNT_LAYERS <- "^((raw|umi).?)?counts?$"

layerLogged <- function(layer) {
    if (any(grepl(COUNT_LAYERS, layer, ignore.case = TRUE))) FALSE else NA
}

defaultLayer <- function(file, places, path) {
    layers <- names(places)
    counts <- grep(COUNT_LAYERS, layers, ignore.case = TRUE, value = TRUE)
    usual <- intersect(c(counts, "X", "raw"), layers)
    layer <- Find(function(name) !looksScaled(file, places[[name]]), usual)
    if (is.null(layer) && length(usual)) {
        failFile(
            path, "its values are negative, so they look scaled, and it has ",
            "no `counts` layer or unscaled `raw`. Save the counts in it, or ",
            "name one of ", listSome(layers), " with `layer`."
        )
    }
    layer
}

# Centring makes most values negative, so the first few show it.
looksScaled <- function(file, name) {
    if (h5IsGroup(file, name)) name <- paste0(name, "/data")
    dim <- h5Dim(file, name)
    last <- length(dim)
    count <- min(dim[last], ceiling(1e5 / prod(dim[-last])))
    any(h5Runs(file, name, 1, count, axis = last) < 0, na.rm = TRUE)
}

h5adMatrix <- function(file, name) {
    if (!h5IsGroup(file, name)) {
        return(list(name = name, layout = "dense", dim = h5Dim(file, name)))
    }
    about <- rhdf5::h5readAttributes(file, name)
    format <- c(about[["encoding-type"]], about[["h5sparse_format"]])[1]
    list(
        name = name,
        layout = if (startsWith(format, "csr")) "by_cell" else "by_gene",
        dim = rev(c(about[["shape"]], about[["h5sparse_shape"]])[1:2])
    )
}

h5adIndex <- function(file, frame) {
    if (!h5Has(file, frame)) return(NULL)
    if (!h5IsGroup(file, frame)) {
        # Warnings here are about the types of the other columns.
        return(as.character(suppressWarnings(rhdf5::h5read(file, frame))[[1]]))
    }
    h5adColumn(file, frame, rhdf5::h5readAttributes(file, frame)[["_index"]])
}

h5adColumn <- function(file, frame, column) {
    if (!any(column %in% h5Children(file, frame))) return(NULL)
    name <- paste0(frame, "/", column)
    parts <- if (h5IsGroup(file, name)) paste0(name, c("/codes", "/values"))
    values <- h5First(file, c(parts, name))
    levels <- h5First(file, c(
        if (length(parts)) paste0(name, "/categories"),
        paste0(frame, "/__categories/", column)
    ))
    if (length(levels)) values <- c("", levels)[as.integer(values) + 2]
    as.character(values)
}
