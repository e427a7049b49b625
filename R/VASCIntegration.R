#' Integrate Seurat 5's layers with VASC
#'
#' A method for `Seurat::IntegrateLayers()`. It fits [vasc()] to the counts,
#' with the split layers as `batch`, and stores the latent space as a reduction
#' for `FindNeighbors()` and `RunUMAP()`. [getVASC()] returns the model, and
#' with it the map.
#'
#' `IntegrateLayers()` itself wants variable features and, unless it is given
#' `orig.reduction = NULL`, a PCA. VASC uses neither: it reads the counts of all
#' genes, or of `subset_row`. The samples of an SCT assay are its models, and
#' its corrected counts are read.
#'
#' @param object A Seurat 5 assay with split layers, or an SCT assay.
#' @param assay String: the assay's name.
#' @param layers Strings: the layers, one for each sample, or `NULL` for those
#'   of the counts.
#' @param new.reduction String: the reduction's name.
#' @param key String: the prefix of its columns. By default, its name.
#' @param batch `NULL` for the layers, or in their place a vector or data frame
#'   of batches for each cell, as in [vasc()].
#' @param orig,features,scale.layer,normalization.method Passed by or through
#'   `IntegrateLayers()`, and not used.
#' @param ... Arguments of [vasc()], such as `seed`, `subset_row` or a data
#'   frame of `covariates`.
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
    if (is.null(batch)) batch <- samplesOf(object, layers)
    fit <- vasc(assayValues(object, "counts"), batch = batch, ...)
    reduction <- asReduction(fit$latent, key, assay, list(model = fit))
    stats::setNames(list(reduction), new.reduction)
}
attr(VASCIntegration, "Seurat.method") <- "integration" # nolint

# Each cell's sample, named by cell.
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
    samples <- sub("^(counts|data)\\.", "", layers)
    stats::setNames(rep(samples, lengths(cells)), unlist(cells))
}
