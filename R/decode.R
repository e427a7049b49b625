# Expression values: the decoder's, and the user's own on the same scale.

decodedRows <- function(model, genes, type) {
    if (type == "dropout" && !hasGate(model) && is.null(countReadout(model))) {
        fail(
            "This model has no gate: it was fitted with zero_inflation = FALSE."
        )
    }
    used <- modelRoles(model) != ROLES[["unused"]]
    if (is.null(genes)) return(which(used))
    rows <- locateGenes(genes, modelGenes(model), length(used), "genes")
    unused <- rows[!used[rows]]
    if (length(unused) > 0) {
        fail(
            "The model was not trained on all of `genes`: `subset_row` left ",
            "out ", listSome(nameOr(modelGenes(model), unused)), "."
        )
    }
    rows
}

# The engine writes into the result. Besides that it holds each cell's codes.
checkDecodedSize <- function(model, rows, n_cells) {
    checkMemory(
        8 * n_cells * (length(rows) + 3 * countDimensions(model)[2]),
        "This dense result",
        "Ask for fewer genes with `genes`, or for fewer cells."
    )
}

# `cells` holds their `codes` and their `design`.
decodeCells <- function(model, cells, names, rows, type, n_threads) {
    values <- cpp_decode(
        modelEngine(model), cells$codes, cells$design, modelRoles(model)[rows],
        type == "dropout", n_threads
    )
    dimnames(values) <- list(modelGenes(model)[rows], names)
    values
}

# The decoder at any points of the map, for a usual cell of no particular batch.
decodeAt <- function(fit, coordinates, genes, type) {
    model <- fit$model
    n_threads <- newResources(NULL, NULL)$n_threads
    codes <- if (mapIsCodes(model)) {
        usualCodes(model, coordinates)
    } else {
        some <- spreadSample(nrow(fit$embedding), 20000)
        known <- fit$embedding[some, , drop = FALSE]
        near <- cpp_nearest(known, coordinates, 10, n_threads)$index
        blendCodes(model, array(some[near], dim(near)))
    }
    design <- designFor(modelFactors(model), nrow(coordinates))
    decodeCells(
        model, list(codes = codes, design = design), rownames(coordinates),
        decodedRows(model, genes, type), type, n_threads
    )
}

observedExpression <- function(fit, x, genes) {
    model <- fit$model
    source <- modelSource(model, x)
    rows <- locateGenes(genes, source$genes, source$dim[1], "colour_by")
    resources <- newResources(NULL, NULL)
    scale <- guessNewScale(model, source, NA)
    reading <- viewOf(model, source, scale, resources$n_threads)$reading
    parts <- overBlocks(
        source, observeBlock, resources, reading = reading, rows = rows
    )
    checkNewScale(model, NA, source, mergeSurveys(parts))
    values <- collect(parts, "values", cbind)
    dimnames(values) <- list(genes, source$cells)
    if (reading$logged) return(values)
    shown <- countReadout(model)
    if (is.null(shown)) shown <- list(depth = reading$depth, log_base = 2)
    if (shown$depth > 0) {
        values <- sweep(values, 2, shown$depth / collect(parts, "depth"), `*`)
    }
    log(1 + values, shown$log_base)
}

observeBlock <- function(cells, source, reading, rows, n_threads) {
    part <- readChecked(cells, source, reading, n_threads)
    x <- part$block$x[rows, part$block$cells, drop = FALSE]
    part$values <- as.matrix(withoutLog(x, reading$log_base))
    part$depth <- cpp_depths(list(part$block), reading, n_threads)$total
    part[names(part) != "block"]
}
