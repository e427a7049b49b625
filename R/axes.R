# Arguments that refer to the data's genes or cells.

TURN_HINT <- " Cells seem to be in rows: use `transposed = TRUE`, or drop it."

checkOrientation <- function(source) {
    share <- function(names, pattern) {
        if (is.null(names)) 0 else mean(grepl(pattern, utils::head(names, 200)))
    }
    like_genes <- function(names) {
        common <- c("ACTB", "GAPDH", "MALAT1", "B2M", "Actb", "Gapdh", "Malat1")
        sum(common %in% names) >= 2 || share(names, "^ENS[A-Z]*G[0-9]{6}") > 0.5
    }
    like_cells <- function(names) share(names, "[ACGT]{12}") > 0.5
    if (like_genes(source$cells) && !like_genes(source$genes) ||
            like_cells(source$genes) && !like_cells(source$cells)) {
        fail(
            "The genes are named ", listSome(source$genes, 2), " and the ",
            "cells ", listSome(source$cells, 2), ".", TURN_HINT
        )
    }
}

# Positions of genes given by name, by position or as a logical vector.
locateGenes <- function(wanted, genes, n, argument, cells = NULL) {
    if (is.factor(wanted)) wanted <- as.character(wanted)
    if (is.logical(wanted) && length(wanted) == n && !anyNA(wanted)) {
        return(which(wanted))
    }
    if (!is.character(wanted)) {
        checkThat(
            is.numeric(wanted) && isWithin(wanted, 1, n, whole = TRUE),
            argument, paste0(
                "gene names, positions from 1 to ", withCommas(n),
                ", or TRUE or FALSE for each gene"
            )
        )
        return(as.integer(wanted))
    }
    absent <- setdiff(wanted, genes)
    if (length(absent) > 0) {
        fail(
            "`", argument, "` names genes that are not in the data: ",
            listSome(absent), ".", if (all(absent %in% cells)) TURN_HINT
        )
    }
    checkUnambiguous(wanted, genes)
    match(wanted, genes)
}

checkUnambiguous <- function(wanted, genes) {
    repeated <- intersect(wanted, genes[duplicated(genes)])
    if (length(repeated) > 0) {
        fail(
            "Genes cannot be matched by name, since ", listSome(repeated),
            " name more than one row. Give the data unique names, such as ",
            "gene ids or make.unique(rownames(x))."
        )
    }
}

# `batch` as a factor over the cells, or NULL.
asBatch <- function(batch, x, source) {
    if (is.null(batch)) return(NULL)
    if (rlang::is_string(batch) && isContainer(x)) {
        batch <- cellColumn(x, batch, "batch")
    }
    if (!is.atomic(batch) || length(batch) != source$dim[2]) {
        fail(
            "`batch` has ", withCommas(length(batch)), " values for ",
            withCommas(source$dim[2]), " cells.",
            if (length(batch) == source$dim[1]) TURN_HINT
        )
    }
    if (anyNA(batch)) {
        fail("`batch` is NA for ", nameCells(source, which(is.na(batch))), ".")
    }
    # In order of appearance: sorted levels would vary with the locale.
    batch <- as.character(batch)
    batch <- factor(batch, unique(batch))
    checkThat(
        nlevels(batch) <= LIMITS$batches, "batch",
        paste("at most", withCommas(LIMITS$batches), "distinct values")
    )
    batch
}

nameCells <- function(source, cells) {
    paste(
        ngettext(length(cells), "cell", "cells"),
        listSome(nameOr(source$cells, cells))
    )
}

nameOr <- function(names, at) if (is.null(names)) at else names[at]
