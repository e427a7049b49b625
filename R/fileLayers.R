# Choosing among the matrices of an .h5ad or .loom file.

# Whole numbers, but only a small part of a gene's expression.
PARTIAL_LAYERS <- "unspliced|ambiguous|nascent|spanning"

h5Layers <- function(file, root) {
    layers <- h5Children(file, paste0(root, "layers"))
    stats::setNames(sprintf("%slayers/%s", root, layers), layers)
}

# `places` are named paths, the main matrix first. Gives the `name` of the one
# to read, what that says of `logged`, and the `part` to prefer in new data.
chooseMatrix <- function(file, places, options, path) {
    main <- c(names(places)[1], "raw")
    places <- places[vapply(places, h5IsMatrix, NA, file = file)]
    if (!length(places)) failFile(path, "it has no matrix of genes and cells.")
    # A layer may itself be called "X" or "raw".
    twice <- duplicated(names(places))
    names(places)[twice] <- paste0("layers/", names(places)[twice])
    kindOf <- function(layer) valueKind(file, places[[layer]])
    layer <- options$layer
    if (is.null(layer)) {
        # The layer that a model was fitted on.
        refuse <- function(...) failFile(path, ...)
        own <- fittedLayer(options$prefer, names(places), "layer", refuse)
        layer <- Find(function(layer) kindOf(layer) != "scaled", own)
    }
    if (is.null(layer)) layer <- defaultLayer(names(places), main, kindOf, path)
    name <- places[[choosePart(layer, names(places), path, "layer")]]
    # New data have their counts wherever they were put, not in the same place.
    anywhere <- is.null(options$layer) && layer %in% main &&
        kindOf(layer) == "counts"
    list(
        name = name, part = if (!anywhere) layer,
        logged = if (namesCounts(layer) && !layer %in% main) FALSE else NA
    )
}

# Counts wherever they are, else any values that are not scaled.
defaultLayer <- function(layers, main, kindOf, path) {
    named <- setdiff(layers[namesCounts(layers)], main)
    usual <- c(named, intersect(main, layers))
    others <- setdiff(layers[!isLabel(tolower(layers), PARTIAL_LAYERS)], usual)
    for (kind in c("counts", "other")) {
        fits <- function(layer) kindOf(layer) == kind
        found <- Find(fits, usual)
        if (is.null(found)) found <- Filter(fits, others)
        if (length(found)) return(found[choosePart(NULL, found, path, "layer")])
    }
    failFile(
        path, "its values are negative, so they look scaled, and no layer ",
        "holds counts. Save the counts in it, or name one of ",
        listSome(layers), " with `layer`."
    )
}

# Centring makes most values negative, and normalising makes most fractional.
valueKind <- function(file, name) {
    values <- firstValues(file, name)
    if (any(values < 0)) return("scaled")
    if (all(values == round(values)) && any(values > 1)) "counts" else "other"
}

# Some values that are not zero, as a loom file's first genes may all be.
firstValues <- function(file, name) {
    if (h5IsGroup(file, name)) name <- paste0(name, "/data")
    dim <- h5Dim(file, name)
    last <- length(dim)
    step <- ceiling(1e5 / prod(dim[-last]))
    values <- NULL
    start <- 1
    while (length(values) < 1000 && start <= dim[last]) {
        count <- min(dim[last] - start + 1, step)
        read <- h5Runs(file, name, start, count, axis = last)
        values <- c(values, read[which(read != 0)])
        start <- start + count
    }
    values
}

h5IsMatrix <- function(file, name) {
    if (!h5Has(file, name)) return(FALSE)
    if (h5IsGroup(file, name)) return("indptr" %in% h5Children(file, name))
    length(h5Dim(file, name)) == 2
}
