#' Integrate Seurat 5's layers with VASC
#'
#' A method for `Seurat::IntegrateLayers()`. It fits [vasc()] to the counts,
#' with the split layers as `batch`, and stores the latent space as a reduction
#' for `FindNeighbors()` and `RunUMAP()`. [getVASC()] returns the model, and
#' with it the map.
#'
#' `IntegrateLayers()` itself wants variable features and, unless it is given
#' `orig.reduction = NULL`, a PCA. From Seurat 5.6 it also wants a `data` layer
#' for each sample, so call `NormalizeData()` after `split()`. VASC uses none of
#' these: it reads the counts of all genes, or of `subset_row`. To do without
#' them, call `runVASC(object, batch = "sample")`, which fits the same model.
#'
#' @section Samples:
#' The samples are the layers, or an SCT assay's models. They take their names
#' from the column of the cells' annotation that divides the cells in the same
#' way, so `predict(fit, new, batch = "sample")` knows them later. Without such
#' a column they are named as the layers are, such as `"counts.1"`. As in
#' [vasc()], the observed counts are taken in place of SCTransform's corrected
#' ones where the object has them.
#'
#' @section New cells:
#' VASC is not linear, so its reductions have no loadings, which Seurat's
#' `ProjectData()`, `ProjectIntegration()`, `FindTransferAnchors()` and
#' `MapQuery()` need. With `fit <- getVASC(object)`, call instead:
#' * `predict(fit, object, type = "latent", assay = "RNA", batch = "sample")` to
#'   go from a sketch to all cells;
#' * `transferLabels(fit, query, object$type)` to label a query, and
#'   `predict(fit, query)` to place it on the map.
#'
#' @param object A Seurat 5 assay with split layers, or an SCT assay.
#' @param assay String: the assay's name.
#' @param layers Strings: the layers, one for each sample, or `NULL` for those
#'   of the counts.
#' @param new.reduction String: the reduction's name.
#' @param key String: the prefix of its columns. By default, its name.
#' @param batch `NULL` for the layers, or in their place the batches in any
#'   form that [vasc()] takes.
#' @param orig,features,scale.layer,normalization.method Passed by or through
#'   `IntegrateLayers()`, and not used.
#' @param ... Arguments of [vasc()], such as `seed`, `subset_row` or
#'   `covariates`.
#'
#' @return A list of one reduction, named `new.reduction`.
#' @examples
#' \donttest{
#' if (requireNamespace("Seurat", quietly = TRUE) &&
#'         utils::packageVersion("Seurat") >= "5.0.0") {
#'     sim <- simulateCells(n_batches = 2, seed = 1)
#'     object <- Seurat::CreateSeuratObject(sim$counts)
#'     object[["RNA"]] <- split(object[["RNA"]], f = sim$cells$batch)
#'     object <- Seurat::FindVariableFeatures(Seurat::NormalizeData(object))
#'     object <- Seurat::RunPCA(Seurat::ScaleData(object), verbose = FALSE)
#'     object <- Seurat::IntegrateLayers(object, method = VASCIntegration)
#'     getVASC(object)
#' }
#' }
#' @export
# nolint start: object_name_linter. The names are Seurat's.
VASCIntegration <- function(object, assay = "RNA", layers = NULL,
                            new.reduction = "integrated.vasc",
                            key = new.reduction, batch = NULL, orig = NULL,
                            features = NULL, scale.layer = NULL,
                            normalization.method = NULL, ...) {
    # nolint end
    checkThat(inherits(object, c("StdAssay", "SCTAssay")), "object", paste(
        "a Seurat 5 assay. Use Seurat::IntegrateLayers(object, method =",
        "VASCIntegration), or runVASC(object, batch = )"
    ))
    checkString(assay)
    checkString(new.reduction)
    checkString(key)
    if (!"counts" %in% assayLayers(object)) {
        fail("Assay ", listSome(assay), " has no counts.")
    }
    whole <- enclosingSeurat(object, assay, parent.frame())
    if (is.null(batch)) batch <- nameSamples(samplesOf(object, layers), whole)
    fit <- vasc(whole, batch = batch, ...)
    misc <- c(stampModel(whole, fit), list(integration = TRUE))
    reduction <- asReduction(fit$latent, key, assay, misc)
    stats::setNames(list(reduction), new.reduction)
}
attr(VASCIntegration, "Seurat.method") <- "integration" # nolint

# IntegrateLayers() hands over the assay alone. The cells' annotation and the
# other assays are in its own `object`, in the `caller`'s frame.
enclosingSeurat <- function(values, assay, caller) {
    whole <- get0("object", caller, inherits = FALSE)
    holds <- inherits(whole, "Seurat") &&
        identical(methods::slot(whole, "assays")[[assay]], values)
    if (!holds) whole <- SeuratObject::CreateSeuratObject(values, assay = assay)
    SeuratObject::`DefaultAssay<-`(whole, value = assay)
}

# Each cell's layer of counts or SCT model, named by cell.
samplesOf <- function(assay, layers) {
    if (inherits(assay, "SCTAssay")) {
        layers <- levels(assay)
    } else if (is.null(layers)) {
        layers <- layerParts(assay, "counts")
    }
    cells <- lapply(layers, cellsIn, assay)
    if (length(layers) < 2 || sum(lengths(cells)) != ncol(assay)) {
        fail(
            "Integration needs a layer for each sample, which together hold ",
            "each cell once, not ", listSome(layers), ". Split them with ",
            "object[[\"RNA\"]] <- split(object[[\"RNA\"]], f = object$sample)."
        )
    }
    samples <- sub("^data\\.", "counts.", layers)
    stats::setNames(rep(samples, lengths(cells)), unlist(cells))
}

# A layer's name is no sample's: merge() numbers layers by position, and split()
# respells names. Gives the column that divides the cells as the layers do.
nameSamples <- function(samples, object) {
    table <- object[[]][names(samples), , drop = FALSE]
    groups <- function(values) match(values, values)
    alike <- Filter(function(values) {
        is.atomic(values) && !anyNA(values) &&
            identical(groups(values), groups(samples))
    }, as.list(table))
    names <- lapply(alike, function(values) as.character(unique(values)))
    # Where columns give one name to different samples, the name tells nothing.
    meanings <- unique(cbind(unlist(names), seq_along(unique(samples))))
    if (length(alike) == 0 || anyDuplicated(meanings[, 1])) return(samples)
    # The one that the layers were split by, if any.
    spelled <- vapply(names, function(names) {
        all(endsWith(plainSpelling(unique(samples)), plainSpelling(names)))
    }, NA)
    table[names(alike)[which.max(spelled)]]
}
