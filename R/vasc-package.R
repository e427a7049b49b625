#' @keywords internal
#' @aliases vasc-package NULL
#' @useDynLib vasc, .registration = TRUE
#' @importFrom Rcpp evalCpp
#' @importFrom RcppParallel RcppParallelLibs
#' @importFrom tools R_user_dir
#' @importClassesFrom Matrix dgCMatrix
"_PACKAGE"
