# Reads from and writes to Bioconductor's objects.

# The main experiment is the group "".
# nolint start: object_name_linter. The names are scater's.
experimentLayout <- function(x, exprs_values = NULL, assay.type = exprs_values,
                             altexp = NULL) {
    # nolint end
    part <- function(group) {
        if (nzchar(group)) SingleCellExperiment::altExp(x, group) else x
    }
    list(
        # Asking takes longer than the rest together, so it is put off.
        groups = function() {
            if (inherits(x, "SingleCellExperiment")) {
                SingleCellExperiment::altExpNames(x)
            }
        },
        default = "", group = altexp, layer = assay.type,
        arguments = c("altexp", "assay.type"),
        layers = function(group) SummarizedExperiment::assayNames(part(group)),
        genes = function(group) rownames(part(group)),
        features = function(group, genes) {
            SummarizedExperiment::rowData(part(group), use.names = FALSE)
        },
        hasAllCells = function(group) TRUE, isCorrected = function(group) FALSE,
        values = function(group, layer) {
            values <- part(group)
            if (!isName(layer)) {
                assays <- SummarizedExperiment::assays(values, FALSE)
                if (length(assays) == 0) fail("The object has no assays.")
                layer <- 1L
            }
            SummarizedExperiment::assay(values, layer)
        },
        code = experimentCode
    )
}

experimentCode <- function(group, layer) {
    object <- if (nzchar(group)) {
        paste0("SingleCellExperiment::altExp(%s, ", quoteInTemplate(group), ")")
    } else {
        "%s"
    }
    name <- if (is.na(layer)) "1" else quoteInTemplate(layer)
    paste0("SummarizedExperiment::assay(", object, ", ", name, ")")
}

storeInExperiment <- function(object, fit, name) {
    if (!inherits(object, "SingleCellExperiment")) {
        object <- methods::as(object, "SingleCellExperiment")
    }
    SingleCellExperiment::reducedDim(object, name) <- fit$embedding
    latent <- paste0(name, "_latent")
    SingleCellExperiment::reducedDim(object, latent) <- fit$latent
    fits <- fitsInExperiment(object)
    fits <- c(fits[names(fits) != name], stats::setNames(list(fit), name))
    metadata <- S4Vectors::metadata(object)
    S4Vectors::metadata(object) <- c(
        metadata[rlang::names2(metadata) != "vasc"], list(vasc = fits)
    )
    object
}

# cbind() keeps the metadata of every object that it joins.
fitsInExperiment <- function(object) {
    metadata <- S4Vectors::metadata(object)
    do.call(c, unname(metadata[rlang::names2(metadata) == "vasc"]))
}

# The fit, and the coordinates that the object holds under its name.
storedInExperiment <- function(object, name) {
    fits <- fitsInExperiment(object)
    fits <- fits[names(fits) == name]
    if (length(fits) == 0) return(NULL)
    if (!all(vapply(fits, identical, NA, fits[[1]]))) {
        fail(
            "The object was joined from parts that each have their own model ",
            "and map. Use getVASC() on a part, or runVASC() on the whole."
        )
    }
    mapped <- inherits(object, "SingleCellExperiment") &&
        name %in% SingleCellExperiment::reducedDimNames(object)
    list(fit = fits[[1]], coordinates = if (mapped) {
        SingleCellExperiment::reducedDim(object, name)
    })
}
