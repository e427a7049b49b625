#' Run VASC on a SingleCellExperiment or a Seurat object
#'
#' `runVASC()` stores the map, the latent space and the model in the object.
#' `getVASC()` gets the model back out. `calculateVASC()` returns the map alone.
#' Counts are used where the object has them: see the input section of [vasc()].
#'
#' The map is for pictures. For neighbours and clusters use the latent space,
#' which is stored as the reducedDim `"VASC_latent"` or the reduction
#' `"vasc.latent"`. A Seurat 5 sketch assay gives a reduction of its own cells.
#'
#' The model survives subsetting and reordering, and takes on cells' new names.
#' It still holds all the cells that it was made from. `getVASC()` notes which
#' of them the object has, and copies the object's cell annotation into the
#' fit's `object`; set that to `NULL` to share a fit without it. So a column's
#' name will do wherever a value for each cell is wanted, and a subset is
#' plotted, grouped and scored by its own cells. Once the whole object is
#' reordered, give a column's name or name the values by cell. Seurat's
#' `merge()` drops the model: call `getVASC()` first.
#'
#' @param object A SingleCellExperiment or a Seurat object. A plain
#'   SummarizedExperiment is turned into a SingleCellExperiment.
#' @param x Anything that [vasc()] takes.
#' @param ... Arguments of [vasc()], among them scater's `assay.type`,
#'   `exprs_values`, `altexp` and `subset_row`, and Seurat's `assay`. `batch`
#'   and `covariates` may name columns of the object's cell annotation.
#' @param features Seurat's name for `subset_row`.
#' @param name,reduction.name String: the name to store under, by scater's or
#'   Seurat's word for it. By default `"VASC"` for a SingleCellExperiment and
#'   `"vasc"` for a Seurat object, where `getVASC()` takes the latest of that
#'   and the models of [VASCIntegration()].
#' @param reduction.key String or `NULL`: the prefix of a Seurat reduction's
#'   columns. By default `"VASC_"`, or the name if that key is taken.
#'
#' @return `runVASC()` returns the object, with two reducedDims or reductions.
#'   `getVASC()` returns the fit, whose embedding is of the cells that it was
#'   made from. `calculateVASC()` returns a matrix of cells by dimensions.
#' @seealso [VASCIntegration()] for Seurat 5's `IntegrateLayers()`, and for what
#'   to call in place of `ProjectData()` and `FindTransferAnchors()`, which need
#'   loadings.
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
                    reduction.key = NULL) { # nolint: object_name_linter.
    name <- storedNames(object, name)[1]
    if (!is.null(reduction.key)) checkString(reduction.key)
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
    names <- storedNames(object, name)
    seurat <- inherits(object, "Seurat")
    stored <- if (seurat) {
        storedInSeurat(object, names)
    } else {
        storedInExperiment(object, names)
    }
    if (!inherits(stored$fit, "vasc")) {
        fail(
            "The object has no model named ", listSome(names[1]),
            ". Use object <- runVASC(object).",
            if (seurat) " merge() drops a model, so use getVASC() before it."
        )
    }
    followCells(openFit(stored$fit), stored$coordinates, object)
}

#' @rdname runVASC
#' @export
calculateVASC <- function(x, ...) vasc(x, ...)$embedding

storedNames <- function(object, name) {
    checkThat(isContainer(object), "object", paste(
        "a SingleCellExperiment or a Seurat object; for other input, use",
        "vasc() or calculateVASC()"
    ))
    if (!is.null(name)) {
        checkString(name)
        return(name)
    }
    if (inherits(object, "Seurat")) c("vasc", "integrated.vasc") else "VASC"
}

# Brings the fit up to date with an object whose cells may have been renamed,
# dropped or reordered. Where names do not tell which is which, coordinates do.
followCells <- function(fit, coordinates, object) {
    cells <- colnames(object)
    n_cells <- ncol(object)
    if (!is.null(coordinates)) {
        cells <- rownames(coordinates)
        n_cells <- nrow(coordinates)
    }
    known <- rownames(fit$embedding)
    if (!is.null(cells) && !anyDuplicated(known) && all(cells %in% known)) {
        at <- match(cells, known)
    } else {
        at <- locateByCoordinates(fit, coordinates)
        fit <- renameCells(fit, at, cells)
    }
    if (n_cells == nrow(fit$embedding) && !identical(at, seq_len(n_cells))) {
        fit$reordered <- TRUE
    }
    # A Seurat sketch has coordinates for only some of the object's cells.
    rows <- seq_len(n_cells)
    if (n_cells < ncol(object)) rows <- match(cells, colnames(object))
    fit$object <- if (length(at) > 0 && !anyNA(at)) {
        list(cells = at, columns = plainColumns(cellTable(object), rows))
    }
    fit
}

# A list of the table's columns that are vectors, for these rows.
plainColumns <- function(table, rows) {
    columns <- lapply(as.list(table), function(column) {
        columnValues(list(column))
    })
    plain <- Filter(function(x) is.atomic(x) && is.null(dim(x)), columns)
    lapply(plain, function(column) unname(column[rows]))
}

locateByCoordinates <- function(fit, coordinates) {
    if (is.null(coordinates)) return(NULL)
    own <- fit$embedding
    if (ncol(coordinates) != ncol(own)) own <- fit$latent
    point <- function(z) complex(real = z[, 1], imaginary = z[, ncol(z)])
    # Identical cells share a place, so match() alone would see a new order.
    if (identical(point(coordinates), point(own))) return(seq_len(nrow(own)))
    match(point(coordinates), point(own), incomparables = repeats(point(own)))
}

renameCells <- function(fit, at, cells) {
    found <- !is.na(at)
    if (is.null(cells) || !any(found)) return(fit)
    names <- rownames(fit$embedding)
    if (is.null(names)) names <- character(nrow(fit$embedding))
    names[at[found]] <- cells[found]
    rownames(fit$embedding) <- names
    rownames(fit$latent) <- names
    fit
}
