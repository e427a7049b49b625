#' Put a VASC map into a SingleCellExperiment or a Seurat object
#'
#' `runVASC()` stores the map in the object, and the model beside it, where it
#' survives subsetting. `getVASC()` gets the model back out. `calculateVASC()`
#' returns the map alone. Counts are used where the object has them.
#'
#' @param object A SingleCellExperiment or a Seurat object. A plain
#'   SummarizedExperiment is turned into a SingleCellExperiment.
#' @param x Anything that [vasc()] takes.
#' @param ... Arguments of [vasc()], among them scater's `assay.type`,
#'   `exprs_values`, `altexp` and `subset_row`, and Seurat's `assay`.
#' @param features Seurat's name for `subset_row`.
#' @param name,reduction.name String: the name to store under, by scater's or
#'   Seurat's word for it. By default `"VASC"` for a SingleCellExperiment and
#'   `"vasc"` for a Seurat object.
#' @param reduction.key String: the prefix of a Seurat reduction's columns.
#'
#' @return `runVASC()` returns the object, with a reducedDim or a reduction.
#'   `getVASC()` returns the fit, whose embedding is of the cells that it was
#'   made from. `calculateVASC()` returns a matrix of cells by dimensions.
#' @examples
#' sim <- simulateCells(seed = 1)
#' head(calculateVASC(sim$counts, seed = 1))
#' \donttest{
#' # Loading Bioconductor takes some seconds.
#' if (requireNamespace("SingleCellExperiment", quietly = TRUE)) {
#'     sce <- SingleCellExperiment::SingleCellExperiment(sim["counts"])
#'     sce <- runVASC(sce, seed = 1)
#'     getVASC(sce)
#' }
#' }
#' @export
runVASC <- function(object, ..., features = NULL, name = reduction.name,
                    reduction.name = NULL, # nolint: object_name_linter.
                    reduction.key = "VASC_") { # nolint: object_name_linter.
    name <- storedName(object, name)
    checkString(reduction.key)
    if (!inherits(object, "Seurat")) {
        needPackage("SingleCellExperiment", "to store a map")
    }
    fit <- if (is.null(features)) {
        vasc(object, ...)
    } else {
        vasc(object, subset_row = features, ...)
    }
    if (inherits(object, "Seurat")) {
        storeInSeurat(object, fit, name, reduction.key, list(...)[["assay"]])
    } else {
        storeInExperiment(object, fit, name)
    }
}

#' @rdname runVASC
#' @export
getVASC <- function(object, name = NULL) {
    name <- storedName(object, name)
    fit <- if (!inherits(object, "Seurat")) {
        S4Vectors::metadata(object)[["vasc"]][[name]]
    } else if (name %in% SeuratObject::Reductions(object)) {
        SeuratObject::Misc(object[[name]])[["model"]]
    }
    if (!inherits(fit, "vasc")) {
        fail(
            "The object has no model named ", listSome(name),
            ". Use object <- runVASC(object)."
        )
    }
    fit
}

#' @rdname runVASC
#' @export
calculateVASC <- function(x, ...) vasc(x, ...)$embedding

storedName <- function(object, name) {
    checkThat(isContainer(object), "object", paste(
        "a SingleCellExperiment or a Seurat object; for other input, use",
        "vasc() or calculateVASC()"
    ))
    if (is.null(name)) {
        return(if (inherits(object, "Seurat")) "vasc" else "VASC")
    }
    checkString(name)
    name
}

storeInExperiment <- function(object, fit, name) {
    if (!methods::is(object, "SingleCellExperiment")) {
        object <- methods::as(object, "SingleCellExperiment")
    }
    SingleCellExperiment::reducedDim(object, name) <- fit$embedding
    S4Vectors::metadata(object)[["vasc"]][[name]] <- fit
    object
}

storeInSeurat <- function(object, fit, name, key, assay) {
    map <- fit$embedding
    colnames(map) <- paste0(key, seq_len(ncol(map)))
    if (is.null(assay)) assay <- SeuratObject::DefaultAssay(object)
    object[[name]] <- SeuratObject::CreateDimReducObject(
        map, assay = assay, key = key, misc = list(model = fit)
    )
    object
}
