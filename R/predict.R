#' Apply a model to cells
#'
#' Places cells on the map or in the latent space, denoises them, or scores how
#' new they are. A training cell gets its fitted place, and a new cell gets the
#' same result alone as among others, unless `batch` gives it a batch that the
#' model has not seen: that batch is aligned with the help of all its cells.
#'
#' **Genes** are matched by name, or by position if either side has no names.
#' Names that another tool has respelled are found too, where that is
#' unambiguous: other punctuation, `make.unique()`'s numbers, an id's version,
#' or a symbol joined to its id. Extra genes are ignored. Absent genes count as
#' not measured, not as zeros; it is an error if too little is left.
#'
#' **Values.** From an object or a file, the assay, altExp or layer that the
#' model was fitted on is taken. The default recipe takes counts, TPM or logs at
#' any depth, whichever it was fitted on. The paper recipe, and models that
#' version 0.99.0 saved, refuse values on another scale than their own.
#'
#' @param object A fit from [vasc()].
#' @param newdata Cells in any form that [vasc()] takes. If left out, the
#'   training cells.
#' @param type A string:
#' * `"embedding"`: the place on the map.
#' * `"latent"`: the place in the latent space.
#' * `"expression"`: the denoised value, on the scale
#'   `log2(1 + x / colSums(x) * depth)`. For the default recipe, `x` is the
#'   expected count and `depth` the training cells' median total. For the
#'   paper's, `depth` is a million for counts, and other values are not scaled.
#'   A model of logged values returns values on their scale.
#' * `"dropout"`: the probability that the gene reads zero in this cell, at its
#'   depth. The paper recipe gives its gate's `exp(-y^2)` instead, which runs
#'   from 0.37 to 1 and is not a share of zeros.
#' * `"novelty"`: how unlike all training cells a cell is. Known cells lie near
#'   0, and above 3 is novel. A cell alone is judged by its distance from the
#'   nearest training cells, in robust standard deviations above those of the
#'   same depth. The cells of an unseen `batch` are judged in groups, as in
#'   [transferLabels()]. That finds more unseen types, and allows for their lab.
#' @param genes For expression and dropout: names, positions or a logical vector
#'   over the training data's genes. By default, all that were used.
#' @param batch `NULL`, or each new cell's batch, in any form that [vasc()]
#'   takes. Any model takes new names. Several variables are matched to the
#'   model's by name, or else in order. Without it no batch's effect is taken
#'   off, so give it for a model with batches wherever it is known.
#' @param covariates For a model with covariates: those of the new cells,
#'   matched as `batch` is, and in the same units as in training.
#' @param as_batch For expression and dropout: one of the model's batches, to
#'   decode every cell as that batch would show it. With several variables, a
#'   vector such as `c(donor = "A", kit = "v3")`. By default each cell is
#'   decoded in its own batch, and in an average one if that is new.
#' @param block_size Whole number: cells read at a time, or `NULL`.
#' @inheritParams vasc
#'
#' @return A matrix of cells by dimensions for the embedding and the latent
#'   space, of genes by cells for expression and dropout, or a vector for
#'   novelty.
#' @seealso [transferLabels()]
#' @examples
#' sim <- simulateCells(seed = 1)
#' new <- sim$cells$label == sim$cells$label[1]
#' fit <- vasc(sim$counts[, !new], seed = 1)
#' head(predict(fit, sim$counts[, new]))
#' predict(fit, type = "expression", genes = c("gene1", "gene2"))[, 1:3]
#' tapply(predict(fit, sim$counts, type = "novelty"), new, median)
#'
#' sim <- simulateCells(n_batches = 2, seed = 1)
#' batch <- sim$cells$batch
#' fit <- vasc(sim$counts, batch = batch, seed = 1)
#' predict(fit, type = "expression", genes = 1:2, as_batch = batch[1])[, 1:3]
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
    several <- varyingLevels(factors)
    if (length(several) > 0 && is.null(told$batch)) {
        message(
            "The cells are placed without any batch's correction. For that, ",
            "give `batch`: ", listSome(unlist(several)), ", or new names."
        )
    }
    given <- nameLike(names(told$batch), names(factors$levels))
    named <- is.null(told$batch) || any(given %in% names(several))
    if (length(several) > 1 && !named) {
        fail(
            "`batch` must name the model's variables, as in a data frame: ",
            listSome(names(several)), "."
        )
    }
    if (length(factors$covariates) > 0 && is.null(told$covariates)) {
        fail(
            "The model has covariates, so give `covariates` for the new ",
            "cells: ", listSome(factors$covariates), "."
        )
    }
}
