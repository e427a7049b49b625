# Expression values: the decoder's, and the user's own on the same scale.

decodedRows <- function(model, genes, type) {
    if (type == "dropout" && !model$engine$zero_inflation) {
        fail(
            "This model has no gate: it was fitted with zero_inflation = FALSE."
        )
    }
    used <- model$role != ROLES[["unused"]]
    if (is.null(genes)) return(which(used))
    rows <- locateGenes(genes, model$genes, length(used), "genes")
    unused <- rows[!used[rows]]
    if (length(unused) > 0) {
        fail(
            "The model was not trained on all of `genes`: `subset_row` left ",
            "out ", listSome(nameOr(model$genes, unused)), "."
        )
    }
    rows
}

checkDecodedSize <- function(rows, n_cells) {
    checkMemory(
        8 * length(rows) * n_cells, "This dense result",
        "Ask for fewer genes with `genes`, or for fewer cells."
    )
}

decodePlaced <- function(model, placed, rows, type, resources) {
    n <- nrow(placed$embedding)
    checkDecodedSize(rows, n)
    dropout <- type == "dropout"
    gene <- model$role[rows] + 1L
    # A gene that no training cell had is never expressed, and always dropped.
    out <- matrix(as.numeric(dropout), length(rows), n, dimnames = list(
        model$genes[rows], rownames(placed$embedding)
    ))
    for (cells in blockRanges(list(dim = dim(out)), resources$block_size)) {
        values <- cpp_decode(
            model$engine, placed$embedding[cells, , drop = FALSE],
            batchOf(placed$batch, cells), gene[gene > 0], dropout,
            resources$n_threads
        )
        if (!dropout) {
            values <- values * rep(placed$peak[cells], each = nrow(values))
        }
        out[gene > 0, cells] <- values
    }
    out
}

# The decoder at any points, for a typical cell of no particular batch.
decodeAt <- function(fit, coordinates, genes, type) {
    model <- fit$model
    n <- nrow(coordinates)
    placed <- list(
        embedding = coordinates, peak = rep(stats::median(model$peak), n),
        batch = rep(length(model$batches) + 1L, n)
    )
    rows <- decodedRows(model, genes, type)
    decodePlaced(model, placed, rows, type, newResources(NULL, NULL))
}

observedExpression <- function(fit, x, genes) {
    model <- fit$model
    source <- modelSource(model, x)
    rows <- locateGenes(genes, source$genes, source$dim[1], "colour_by")
    reading <- readingFor(model, source)
    take <- function(cells, source, n_threads) {
        part <- readChecked(cells, source, reading, n_threads)
        part$values <- as.matrix(
            part$block$x[rows, part$block$cells, drop = FALSE]
        )
        part[names(part) != "block"]
    }
    parts <- overBlocks(source, take, newResources(NULL, NULL))
    survey <- mergeSurveys(parts)
    checkSameScale(model$scale, NA, source, survey)
    values <- collect(parts, "values", cbind)
    dimnames(values) <- list(genes, source$cells)
    if (model$scale$logged) return(values)
    if (model$scale$depth > 0) {
        values <- sweep(values, 2, model$scale$depth / survey$total, `*`)
    }
    log2(1 + values)
}
