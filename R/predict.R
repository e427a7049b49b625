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
                         type = c("embedding", "latent", "expression",
                             "dropout", "novelty"),
                         genes = NULL, batch = NULL, transposed = FALSE,
                         logged = NA, n_threads = NULL, BPPARAM = NULL,
                         block_size = NULL, ..., covariates = NULL,
                         as_batch = NULL) {
    object <- openFit(object, "object")
    type <- checkChoice(type, eval(formals(predict.vasc)$type))
    resources <- newResources(n_threads, BPPARAM, block_size)
    model <- object$model
    decoding <- type %in% c("expression", "dropout")
    checkThat(
        decoding || is.null(as_batch), "as_batch",
        "NULL, unless `type` is \"expression\" or \"dropout\""
    )
    rows <- if (decoding) decodedRows(model, genes, type)
    placed <- if (missing(newdata)) {
        if (type == "novelty" || length(c(list(...), batch, covariates)) > 0) {
            fail("`newdata` is missing, and this call needs it.")
        }
        checkDecodedSize(model, rows, nrow(object$embedding))
        c(unclass(object)[c("embedding", "latent")], fittedCells(model))
    } else {
        source <- modelSource(
            model, newdata, transposed, ..., n_threads = resources$n_threads
        )
        checkDecodedSize(model, rows, source$dim[2])
        told <- tellOf(newdata, source, batch, covariates)
        checkTold(modelFactors(model), told)
        placeCells(model, source, told, logged, type == "novelty", resources)
    }
    if (!decoding) return(placed[[type]])
    placed$design <- asIfBatch(placed$design, modelFactors(model), as_batch)
    decodeCells(
        model, placed, rownames(placed$embedding), rows, type,
        resources$n_threads
    )
}

tellOf <- function(x, source, batch, covariates) {
    list(
        batch = asBatch(batch, x, source),
        covariates = asCovariates(covariates, x, source)
    )
}

# Without them a training cell would not get its fitted place.
checkTold <- function(factors, told) {
    several <- Filter(function(levels) length(levels) > 1, factors$levels)
    if (length(several) > 0 && is.null(told$batch)) {
        fail(
            "The model has batches, so give `batch` for the new cells: ",
            listSome(unlist(several)), ", or new names."
        )
    }
    if (length(factors$covariates) > 0 && is.null(told$covariates)) {
        fail(
            "The model has covariates, so give `covariates` for the new ",
            "cells: ", listSome(factors$covariates), "."
        )
    }
}
