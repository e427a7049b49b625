# Chooses the values to take from a Bioconductor or a Seurat object.
#
# Both hold groups of genes (altExps, or Seurat's assays), each with layers of
# values (assays, or Seurat's layers). A layout describes either kind:
# * `groups()`, the `default` one, and the `group` and `layer` the user gave;
# * `arguments`: the user's words for a group and for a layer;
# * for a group, its `layers()` and `genes()`, a table about some `features()`,
#   whether it `hasAllCells()`, and whether it `isCorrected()`, so that its
#   counts are not the observed ones;
# * for a group and a layer, the `values()` and the `code()` that gets them.

isContainer <- function(x) {
    if (!isS4(x)) return(FALSE)
    # Judged by the class's package first: asking an S4 object what it inherits
    # fails obscurely where that package is missing.
    package <- attr(class(x), "package")
    if (!is.null(package) && package != ".GlobalEnv") {
        from <- if (grepl("^Seurat", package)) "CRAN" else "Bioconductor"
        needPackage(package, paste("to read a", class(x)), from)
    }
    inherits(x, c("SummarizedExperiment", "Seurat"))
}

containerSource <- function(x, like, n_threads, ...) {
    describe <- if (inherits(x, "Seurat")) seuratLayout else experimentLayout
    checkArguments(names(formals(describe))[-1], ...)
    layout <- c(describe(x, ...), list(n_threads = n_threads))
    group <- chooseGroup(layout, like)
    layer <- chooseLayer(layout, group, like)
    source <- layerSource(layout, group, layer)
    remembered <- isTRUE(like$logged) || identical(layer, like$layer) &&
        (layer != "counts" || identical(group, like$group))
    if (!is.null(layout$layer) || remembered) return(source)
    countsInstead(source, layout)
}

chooseGroup <- function(layout, like) {
    if (!is.null(layout$group)) {
        return(chooseName(layout$group, layout$groups(), layout$arguments[1]))
    }
    other <- isTRUE(like$group != layout$default) &&
        like$group %in% layout$groups() && layout$hasAllCells(like$group)
    if (other) like$group else layout$default
}

LINEAR_LAYERS <- c("counts", "tpm", "cpm", "fpkm", "rpkm", "normcounts")
LOG_LAYERS <- c("logcounts", "data", "X")
USUAL_LAYERS <- c(LINEAR_LAYERS, LOG_LAYERS)

namesCounts <- function(layers) {
    grepl("^([._ ]?(raw|umis?|counts?))+$", layers, ignore.case = TRUE)
}

chooseLayer <- function(layout, group, like) {
    names <- layout$layers(group)
    argument <- layout$arguments[2]
    if (!is.null(layout$layer)) {
        return(chooseName(layout$layer, names, argument))
    }
    usual <- c(
        fittedLayer(like$layer, names, argument),
        if (isTRUE(like$logged)) LOG_LAYERS, USUAL_LAYERS
    )
    c(intersect(usual, names), names, NA_character_)[1]
}

# The `layer` that a model was fitted on, if it is among `names`. Another may
# stand in only for a usual one.
fittedLayer <- function(layer, names, argument, refuse = fail) {
    if (is.null(layer)) return(NULL)
    usual <- tolower(layer) %in% tolower(c(NA, USUAL_LAYERS, "matrix")) ||
        namesCounts(layer)
    if (!usual && !layer %in% names && length(names) > 1) {
        refuse(
            "The model was fitted on ", listSome(layer), ", which the ",
            "new data lack. Choose one of ", listSome(names, 20), " with `",
            argument, "`."
        )
    }
    intersect(layer, names)
}

chooseName <- function(given, names, argument) {
    if (is.numeric(given)) given <- names[given]
    checkThat(
        rlang::is_string(given) && given %in% names, argument,
        if (length(names) == 0) {
            "left out, since the object has none"
        } else {
            paste("one of", listSome(names, 20))
        }
    )
    given
}

layerSource <- function(layout, group, layer) {
    source <- matrixSource(layout$values(group, layer), FALSE, layout$n_threads)
    source$origin <- c(layer, group)
    source$values_code <- layout$code(group, layer)
    source$types <- featureTypes(layout$features(group, source$genes))
    source$chosen_by <- layout$arguments
    # Seurat's "data" is a copy of the counts until it is normalised, so that
    # name decides nothing.
    if (tolower(layer) %in% LINEAR_LAYERS) source$logged <- FALSE
    if (grepl("^log", tolower(layer))) source$logged <- TRUE
    source
}

# The object's counts, where `source` holds something else and there are any.
countsInstead <- function(source, layout) {
    own <- source$origin
    if (promisesCounts(layout, own[2], own[1]) && holdsAmounts(source)) {
        return(source)
    }
    found <- Filter(holdsAmounts, otherCounts(layout, source))
    if (length(found) == 0) return(source)
    names <- vapply(found, nameOrigin, "")
    if (length(found) > 1) {
        plain <- vapply(found, function(other) {
            identical(other$origin, c("counts", "RNA"))
        }, NA)
        if (!any(plain)) {
            fail(
                "The object holds counts in several places. Choose ",
                paste(names, collapse = ", or "), "."
            )
        }
        found <- found[plain]
    }
    message(
        "Taking the counts from ", nameOrigin(found[[1]]), ", in place of ",
        nameOrigin(source), "."
    )
    found[[1]]
}

promisesCounts <- function(layout, group, layers) {
    named <- namesCounts(layers) | group == "raw" & layers %in% "X"
    named & !layout$isCorrected(group)
}

# A source for each other layer that promises counts of the same genes.
otherCounts <- function(layout, source) {
    own <- source$origin[2]
    others <- if (is.null(layout$group)) layout$groups()
    alike <- Filter(function(group) {
        layout$hasAllCells(group) &&
            isTRUE(mean(source$genes %in% layout$genes(group)) > 0.5)
    }, setdiff(others, own))
    do.call(c, lapply(c(own, alike), function(group) {
        layers <- layout$layers(group)
        if (group == own) layers <- setdiff(layers, source$origin[1])
        layers <- layers[promisesCounts(layout, group, layers)]
        lapply(layers, layerSource, layout = layout, group = group)
    }))
}

# As the arguments that would choose it.
nameOrigin <- function(source) {
    names <- rev(source$origin)
    given <- !is.na(names) & nzchar(names)
    toString(paste(
        source$chosen_by[given], "=", encodeString(names[given], quote = "\"")
    ))
}

# A name as it stands in a template of R code.
quoteInTemplate <- function(name) listSome(gsub("%", "%%", name, fixed = TRUE))
