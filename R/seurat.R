# Reads from and writes to Seurat's objects, of version 4 or 5.

seuratLayout <- function(x, assay = NULL, slot = NULL, layer = slot) {
    assays <- methods::slot(x, "assays")
    list(
        groups = function() names(assays),
        default = SeuratObject::DefaultAssay(x), group = assay, layer = layer,
        arguments = c("assay", "layer"),
        layers = function(group) assayLayers(assays[[group]]),
        genes = function(group) rownames(assays[[group]]),
        features = function(group, genes) {
            table <- assays[[group]][[]]
            table[match(genes, rownames(assays[[group]])), , drop = FALSE]
        },
        # A sketch holds only some.
        hasAllCells = function(group) ncol(assays[[group]]) == ncol(x),
        isCorrected = function(group) inherits(assays[[group]], "SCTAssay"),
        values = function(group, layer) assayValues(assays[[group]], layer),
        code = function(group, layer) seuratCode(assays[[group]], group, layer)
    )
}

seuratCode <- function(assay, group, layer) {
    code <- paste0("%s[[", quoteInTemplate(group), "]]")
    get <- "slot"
    if (inherits(assay, "StdAssay")) {
        code <- paste0("SeuratObject::JoinLayers(", code, ")")
        get <- "SeuratObject::LayerData"
    }
    paste0(get, "(", code, ", ", quoteInTemplate(layer), ")")
}

# Version 4 lacks the functions for layers, so R CMD check must not see them.
seurat5 <- function() asNamespace("SeuratObject")

# Seurat 5 splits a layer by sample into counts.a, counts.b and so on.
assayLayers <- function(assay) {
    if (!inherits(assay, "StdAssay")) {
        filled <- function(name) all(dim(methods::slot(assay, name)) > 0)
        return(Filter(filled, c("counts", "data", "scale.data")))
    }
    parts <- seurat5()$Layers(assay)
    stems <- sub("\\.[^.]*$", "", parts)
    unique(c(
        sub("^(counts|data|scale\\.data)\\..*", "\\1", parts),
        stems[duplicated(stems)], parts
    ))
}

# A layer's values for every cell of the assay, in its order.
assayValues <- function(assay, layer) {
    if (!inherits(assay, "StdAssay")) return(methods::slot(assay, layer))
    parts <- layerParts(assay, layer)
    values <- lapply(parts, function(part) {
        seurat5()$LayerData(assay, layer = part)
    })
    found <- unlist(lapply(values, colnames))
    absent <- setdiff(colnames(assay), found)
    if (length(absent) > 0) {
        fail("Layer ", listSome(layer), " lacks cells ", listSome(absent), ".")
    }
    if (anyDuplicated(found)) {
        fail(
            "Layers ", listSome(parts), " hold some of the same cells. Name ",
            "one, or the start of one set's names, with `layer`."
        )
    }
    values <- joinColumns(values, rownames(assay))
    if (identical(found, colnames(assay))) return(values)
    values[, match(colnames(assay), found), drop = FALSE]
}

# A layer that holds every cell is whole, whatever other names begin like its.
layerParts <- function(assay, layer) {
    parts <- seurat5()$Layers(assay)
    if (layer %in% parts && length(cellsIn(layer, assay)) == ncol(assay)) {
        return(layer)
    }
    parts <- parts[parts == layer | startsWith(parts, paste0(layer, "."))]
    # Of counts.a and counts.soupx.a, the second is a part of another layer.
    samples <- substring(parts, nchar(layer) + 1)
    longer <- vapply(samples, function(sample) {
        sum(nzchar(samples) & endsWith(sample, samples)) > 1
    }, NA)
    n_cells <- lengths(lapply(parts, cellsIn, assay))
    if (sum(n_cells) > ncol(assay)) parts[!longer] else parts
}

cellsIn <- function(layer, assay) SeuratObject::Cells(assay, layer = layer)

# As in JoinLayers(), a gene that was filtered out of one part is zero there.
joinColumns <- function(parts, genes) {
    if (length(parts) == 1) return(parts[[1]])
    if (length(unique(lapply(parts, rownames))) > 1) {
        parts <- lapply(parts, function(part) {
            padded <- Matrix::sparseMatrix(
                match(rownames(part), genes), seq_len(nrow(part)), x = 1,
                dims = c(length(genes), nrow(part))
            ) %*% part
            `dimnames<-`(padded, list(genes, colnames(part)))
        })
    }
    # In halves, so that no value is copied once for every part.
    first <- seq_len(length(parts) / 2)
    cbind(joinColumns(parts[first], genes), joinColumns(parts[-first], genes))
}

storeInSeurat <- function(object, fit, name, key, assay) {
    name <- make.names(name)
    if (is.null(assay)) assay <- SeuratObject::DefaultAssay(object)
    if (is.null(key)) {
        others <- methods::slot(object, "reductions")
        taken <- vapply(others[names(others) != name], SeuratObject::Key, "")
        key <- if ("VASC_" %in% taken) name else "VASC"
    }
    misc <- stampModel(object, fit)
    object[[name]] <- asReduction(fit$embedding, key, assay, misc)
    object[[paste0(name, ".latent")]] <- asReduction(
        fit$latent, paste0(key, "latent"), assay
    )
    object
}

# What a reduction keeps. Models are numbered as they are made, since a replaced
# reduction keeps its place among the others.
stampModel <- function(object, fit) {
    reductions <- methods::slot(object, "reductions")
    list(model = fit, number = 1 + max(0, modelNumbers(reductions)))
}

modelNumbers <- function(reductions) {
    vapply(reductions, function(one) {
        misc <- SeuratObject::Misc(one)
        if (is.null(misc[["model"]])) 0 else c(misc[["number"]], 0)[1]
    }, 0)
}

asReduction <- function(coordinates, key, assay, misc = list()) {
    key <- paste0(gsub("[^[:alnum:]]", "", key), "_")
    colnames(coordinates) <- paste0(key, seq_len(ncol(coordinates)))
    SeuratObject::CreateDimReducObject(
        coordinates, assay = assay, key = key, misc = misc,
        stdev = unname(apply(coordinates, 2, stats::sd))
    )
}

# The fit, and the coordinates beside it. Several `names` are the defaults: of
# those and of the integrations, the latest is meant.
storedInSeurat <- function(object, names) {
    reductions <- methods::slot(object, "reductions")
    meant <- Filter(function(name) {
        misc <- SeuratObject::Misc(reductions[[name]])
        !is.null(misc[["model"]]) && (name %in% c(names, make.names(names)) ||
            length(names) > 1 && isTRUE(misc[["integration"]]))
    }, rev(names(reductions)))
    if (length(meant) == 0) return(NULL)
    latest <- reductions[[meant[which.max(modelNumbers(reductions[meant]))]]]
    list(
        fit = SeuratObject::Misc(latest)[["model"]],
        coordinates = SeuratObject::Embeddings(latest)
    )
}
