#' @keywords internal
#' @useDynLib vasc, .registration = TRUE
#' @importFrom Rcpp evalCpp
#' @importFrom RcppParallel RcppParallelLibs
#' @importClassesFrom Matrix dgCMatrix
"_PACKAGE"
