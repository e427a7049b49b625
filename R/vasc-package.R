#' @section Where to start:
#' * [vasc()] fits the model, and [runVASC()] does so inside a
#'   SingleCellExperiment or a Seurat object. [VASCIntegration()] serves
#'   Seurat 5's `IntegrateLayers()`.
#' * [predict.vasc()] denoises, places new cells and scores their novelty, and
#'   [transferLabels()] labels them.
#' * [plot.vasc()] draws the map, and [rankGenes()] finds the genes that follow
#'   it.
#' @keywords internal
#' @aliases vasc-package NULL
#' @useDynLib vasc, .registration = TRUE
#' @importFrom Rcpp evalCpp
#' @importFrom RcppParallel RcppParallelLibs
#' @importFrom tools R_user_dir
#' @importClassesFrom Matrix dgCMatrix
"_PACKAGE"
