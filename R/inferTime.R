#' Order cells along a trajectory
#'
#' Gives every cell of a fit a pseudo-time: how far it is from the first cells,
#' along a path that leads from each cell to a similar one.
#'
#' Paths run among the training cells' principal components, from which depth,
#' batches and covariates have been removed. Each cell is averaged with its
#' neighbourhood of 10 and linked to its 60 nearest cells, or to fewer in a set
#' of under 240. A link counts by its squared length, so that many short steps
#' beat one leap.
#'
#' The map plays no part, except for the paper recipe, which has
#' no other space. A cell that was not trained on takes its time from its
#' neighbours in the latent space.
#'
#' A group that no path reaches is joined across the shortest gap, so all times
#' are finite. A time does not show that a cell descends from the root: an
#' unrelated type gets one too, usually a late one, so leave such types out of
#' the fit. Branches share one clock. To follow one of them, set the others'
#' times to `NA`.
#'
#' @param fit A fit from [vasc()].
#' @param root The first cells: `TRUE` or `FALSE` for each cell (`NA` counts as
#'   `FALSE`), their positions, or their names. For a fit from [getVASC()], also
#'   the name of a logical column of its object.
#' @inheritParams vasc
#'
#' @return A numeric vector with a value for each cell of the fit, or of the
#'   object that [getVASC()] took it from, named as
#'   they are. It is 0 at the root, and 1 for the furthest cell.
#' @seealso [rankGenes()] finds the genes that change along it, and
#'   [plotTrend()] draws them.
#' @examples
#' # Each gene is switched on at a moment of its own.
#' set.seed(1)
#' age <- runif(300)
#' counts <- matrix(rpois(60000, 5 * plogis(outer(-10 * runif(200), 10 * age,
#'     "+")) + 0.5), 200)
#' fit <- vasc(counts, seed = 1)
#' time <- inferTime(fit, root = age < 0.05)
#' cor(time, age, method = "spearman")
#' plot(fit, colour_by = time)
#' @export
inferTime <- function(fit, root, n_threads = NULL) {
    fit <- openFit(fit)
    n_threads <- newResources(n_threads, NULL)$n_threads
    root <- locateRoot(root, fit)
    if (length(root) == 0) fail("`root` marks no cell.")
    if (length(root) == nrow(fit$latent)) {
        fail("`root` marks every cell, which leaves none to order.")
    }
    time <- cpp_infer_time(modelEngine(fit$model), fit$latent, root, n_threads)
    stats::setNames(time, rownames(fit$embedding))[objectCells(fit)]
}

# Positions among the fit's cells.
locateRoot <- function(root, fit) {
    if (is.factor(root)) root <- as.character(root)
    cells <- rownames(fit$embedding)
    is_column <- namesObjectColumns(root, fit) && !all(root %in% cells)
    if (is.character(root) && !is_column) return(locateNamedRoot(root, cells))
    if (is.numeric(root)) return(locateNumberedRoot(root, fit))
    marks <- if (is.logical(root) || is_column) matchFitCells(root, fit, "root")
    checkThat(
        is.logical(marks) && NCOL(marks) == 1, "root",
        "TRUE or FALSE for each cell, or the first cells' positions or names"
    )
    which(marks)
}

locateNamedRoot <- function(root, cells) {
    absent <- setdiff(root, cells)
    if (length(absent) > 0) {
        fail(
            "`root` names cells that the fit does not have: ", listSome(absent),
            ". To start from a type, mark its cells: `root = label == \"A\"`."
        )
    }
    unique(locateCells(unique(root), cells, "root"))
}

# Positions in a subset could be either its own or the fit's.
locateNumberedRoot <- function(root, fit) {
    n <- nrow(fit$embedding)
    checkThat(
        isWithin(root, 1, n, whole = TRUE) && !anyDuplicated(root), "root",
        paste("different positions from 1 to", withCommas(n))
    )
    checkCellOrder(fit, "root")
    checkThat(!isSubset(fit), "root", paste(
        "names, or TRUE or FALSE for each cell, since the object holds only",
        "some of the fit's cells"
    ))
    as.integer(root)
}
