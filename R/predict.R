#' Apply a model to cells
#'
#' Places cells on the map, denoises them, or scores how new they are. One
#' function maps all cells: a cell gets the same result alone as among others,
#' and a training cell gets its fitted place. Only a batch that the model has
#' not seen is aligned with the help of its other cells.
#'
#' Genes are matched by name, or by position if either side has no names. Names
#' that another tool has respelled are found too, where that is unambiguous:
#' other punctuation, `make.unique()`'s numbers, an id's version, or a symbol
#' joined to its id. Extra genes are ignored. From an object or a file, the
#' assay, altExp or layer that the model was fitted on is taken. The default
#' recipe brings any depth to the model's. Values on another scale, such as logs
#' for a model of counts, are refused.
#'
#' @param object A fit from [vasc()].
#' @param newdata Cells in any form that [vasc()] takes. If left out, the
#'   training cells.
#' @param type A string:
#' * `"embedding"`: the place on the map.
#' * `"expression"`: the decoder's denoised value. Its scale is
#'   `log2(1 + x / colSums(x) * depth)` for the default recipe, where `depth`
#'   is the training cells' median total, and `log2(1 + x)` for the paper's. A
#'   model of logged values returns values on their scale.
#' * `"dropout"`: the gate's probability `exp(-y^2)`, where `y` is the decoder's
#'   output. It runs from 0.37 for the highest genes to 1 for silent ones; it is
#'   the model's own quantity, not a calibrated share of zeros.
#' * `"novelty"`: how far a cell is from all training cells, together with how
#'   much of its expression the decoder does not expect, in robust standard
#'   deviations above training cells of the same depth. Known cells lie around
#'   0, and above 3 is suspect. A batch that the model has not seen raises it.
#' @param genes For expression and dropout: names, positions or a logical vector
#'   over the training data's genes. By default, all that were used.
#' @param batch For a model with batches: each new cell's batch, or the name of
#'   a column of the object's cell annotation.
#' @param block_size Whole number: cells read at a time, or `NULL`.
#' @inheritParams vasc
#'
#' @return A matrix of cells by dimensions for the embedding, a matrix of genes
#'   by cells for expression and dropout, or a vector for novelty.
#' @seealso [transferLabels()]
#' @examples
#' sim <- simulateCells(seed = 1)
#' new <- sim$cells$label == sim$cells$label[1]
#' fit <- vasc(sim$counts[, !new], seed = 1)
#' head(predict(fit, sim$counts[, new]))
#' predict(fit, type = "expression", genes = c("gene1", "gene2"))[, 1:3]
#' tapply(predict(fit, sim$counts, type = "novelty"), new, median)
#' @export
predict.vasc <- function(object, newdata,
                         type = c("embedding", "expression", "dropout",
                             "novelty"),
                         genes = NULL, batch = NULL, transposed = FALSE,
                         logged = NA, n_threads = NULL, BPPARAM = NULL,
                         block_size = NULL, ...) {
    checkFit(object, "object")
    type <- checkChoice(
        type, c("embedding", "expression", "dropout", "novelty")
    )
    resources <- newResources(n_threads, BPPARAM, block_size)
    model <- object$model
    decoding <- type %in% c("expression", "dropout")
    if (decoding) rows <- decodedRows(model, genes, type)
    placed <- if (missing(newdata)) {
        if (type == "novelty" || ...length() > 0 || !is.null(batch)) {
            fail("`newdata` is missing, and this call needs it.")
        }
        list(
            embedding = object$embedding, peak = model$peak, batch = model$batch
        )
    } else {
        source <- modelSource(
            model, newdata, transposed, ..., n_threads = resources$n_threads
        )
        if (decoding) checkDecodedSize(rows, source$dim[2])
        batch <- joinBatch(asBatch(batch, newdata, source))
        placeCells(model, source, batch, logged, type == "novelty", resources)
    }
    if (!decoding) return(placed[[type]])
    decodePlaced(model, placed, rows, type, resources)
}

# One checked pass over new cells.
placeCells <- function(model, source, batch, logged, novelty, resources) {
    checkFlag(logged, na = TRUE)
    reading <- readingFor(model, source)
    aligned <- alignBatches(model, source, reading, batch, resources)
    parts <- overBlocks(
        source, placeBlock, resources, engine = aligned$engine,
        reading = reading, batch = aligned$batch,
        scores = if (novelty) model$scores
    )
    survey <- mergeSurveys(parts)
    used <- "rownames(newdata) %in% fit$model$genes[fit$model$role >= 0]"
    checkNoEmptyCells(survey, source, "newdata", used)
    checkSameScale(model$scale, logged, source, survey)
    list(
        embedding = nameMap(collect(parts, "embedding", rbind), source$cells),
        peak = collect(parts, "peak"), batch = aligned$batch,
        novelty = if (novelty) {
            measures <- collect(parts, "measures", rbind)
            stats::setNames(scoreNovelty(measures, model$novelty), source$cells)
        }
    )
}

placeBlock <- function(cells, source, engine, reading, batch, scores,
                       n_threads) {
    part <- readChecked(cells, source, reading, n_threads)
    blocks <- list(part$block)
    part$block <- NULL
    batch <- batchOf(batch, cells)
    part <- c(part, cpp_embed(engine, blocks, reading, batch, n_threads))
    if (!is.null(scores)) {
        part$measures <- cpp_measure(
            engine, scores, blocks, reading, batch, n_threads
        )
    }
    part
}

# Numbers the new cells' batches, and adds a shift for each unseen one.
alignBatches <- function(model, source, reading, batch, resources) {
    engine <- model$engine
    if (length(model$batches) < 2) {
        if (!all(levels(batch) %in% model$batches)) {
            fail("A new `batch` needs a model fitted with two or more batches.")
        }
        return(list(engine = engine, batch = integer()))
    }
    if (is.null(batch)) {
        fail(
            "The model has batches, so give `batch` for the new cells: ",
            listSome(model$batches), ", or new names."
        )
    }
    unseen <- setdiff(levels(batch), model$batches)
    for (name in unseen) {
        cells <- which(batch == name)
        cells <- cells[spreadSample(length(cells), SKETCH$pilot)]
        parts <- readSample(cells, source, reading, resources)
        engine$shifts <- c(engine$shifts, list(cpp_fit_shift(
            engine, model$scores, lapply(parts, `[[`, "block"), reading,
            resources$n_threads
        )))
    }
    list(engine = engine, batch = match(batch, c(model$batches, unseen)))
}
