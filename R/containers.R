# Expression values and cell annotation out of Bioconductor and Seurat objects.

isContainer <- function(x) {
    # Judged by the class's package first: asking an S4 object what it inherits
    # fails obscurely where that package is missing.
    package <- attr(class(x), "package")
    if (isS4(x) && !is.null(package) && package != ".GlobalEnv") {
        from <- if (grepl("^Seurat", package)) "CRAN" else "Bioconductor"
        needPackage(package, paste("to read a", class(x)), from)
    }
    isS4(x) && (methods::is(x, "SummarizedExperiment") || inherits(x, "Seurat"))
}

containerSource <- function(x, prefer, ...) {
    adapter <- if (inherits(x, "Seurat")) seuratSource else experimentSource
    withArguments(adapter, x, prefer = prefer, ...)
}

# nolint start: object_name_linter. The names are scater's.
experimentSource <- function(x, prefer, exprs_values = NULL,
                             assay.type = exprs_values, altexp = NULL) {
    # nolint end
    if (!is.null(altexp)) x <- SingleCellExperiment::altExp(x, altexp)
    names <- SummarizedExperiment::assayNames(x)
    name <- chooseAssay(assay.type, "assay.type", names, prefer)
    values <- SummarizedExperiment::assay(x, if (is.null(name)) 1 else name)
    namedSource(matrixSource(values), name)
}

seuratSource <- function(x, prefer, assay = NULL, slot = NULL, layer = slot) {
    if (is.null(assay)) assay <- SeuratObject::DefaultAssay(x)
    assay <- chooseAssay(assay, "assay", SeuratObject::Assays(x), NULL)
    layers <- seuratLayers(x[[assay]])
    layer <- chooseAssay(layer, "layer", names(layers), prefer)
    values <- layers[[layer]]()
    if (!identical(colnames(values), colnames(x))) {
        absent <- setdiff(colnames(x), colnames(values))
        if (length(absent) > 0) {
            fail("Layer \"", layer, "\" lacks cells ", listSome(absent), ".")
        }
        values <- values[, colnames(x), drop = FALSE]
    }
    namedSource(matrixSource(values), layer)
}

# For each layer that holds values, a function that gets those of all cells.
seuratLayers <- function(assay) {
    if (!inherits(assay, "StdAssay")) {
        names <- c("counts", "data", "scale.data")
        get <- function(name) methods::slot(assay, name)
        names <- Filter(function(name) all(dim(get(name)) > 0), names)
    } else {
        # Seurat 5 splits a layer by sample into counts.a, counts.b and so on.
        seurat <- asNamespace("SeuratObject")
        parts <- seurat$Layers(assay)
        whole <- sub("^(counts|data|scale\\.data)\\..*", "\\1", parts)
        names <- unique(whole)
        get <- function(name) {
            if (!identical(parts[whole == name], name)) {
                assay <- seurat$JoinLayers(assay, layers = name, new = name)
            }
            seurat$LayerData(assay, layer = name)
        }
    }
    lapply(stats::setNames(nm = names), function(name) function() get(name))
}

COUNT_ASSAYS <- c("counts", "tpm", "cpm", "fpkm", "rpkm", "normcounts")
LOG_ASSAYS <- c("logcounts", "data")

chooseAssay <- function(given, argument, names, prefer) {
    if (is.null(given)) {
        usual <- intersect(c(prefer, COUNT_ASSAYS, LOG_ASSAYS), names)
        return(c(usual, names)[1])
    }
    if (is.numeric(given)) given <- names[given]
    checkThat(
        rlang::is_string(given) && given %in% names, argument,
        paste("one of", listSome(names, 20))
    )
    given
}

# Seurat's "data" is a copy of the counts until it is normalised, so that name
# decides nothing.
namedSource <- function(source, assay) {
    source$assay <- assay
    name <- tolower(c(assay, "")[1])
    if (name %in% COUNT_ASSAYS) source$logged <- FALSE
    if (grepl("^log", name)) source$logged <- TRUE
    source
}

cellColumn <- function(x, name, argument) {
    table <- if (inherits(x, "Seurat")) {
        x[[]]
    } else {
        SummarizedExperiment::colData(x)
    }
    checkThat(name %in% colnames(table), argument, paste(
        "one value for each cell, or one of the columns",
        listSome(colnames(table), 20)
    ))
    table[[name]]
}
