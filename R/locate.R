# Arguments that refer to the data's genes or cells.

TURN_HINT <- " Cells seem to be in rows: use `transposed = TRUE`, or drop it."

checkOrientation <- function(source) {
    share <- function(names, pattern) {
        some <- as.character(utils::head(names, 200))
        sum(grepl(pattern, some, perl = TRUE, useBytes = TRUE)) /
            max(1, length(some))
    }
    like_genes <- function(names) {
        common <- c(
            "ACTB", "GAPDH", "MALAT1", "B2M", "CD74", "PTPRC", "VIM", "MKI67",
            "CD3E", "CD44", "PECAM1", "EPCAM", "GAD1", "PDGFRA"
        )
        common <- c(common, sub("(.)(.*)", "\\1\\L\\2", common, perl = TRUE))
        sum(common %in% names) >= 2 || share(names, GENE_ID) > 0.5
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
    distinct <- unique(wanted)
    rows <- matchNames(distinct, as.character(genes))
    absent <- distinct[is.na(rows)]
    if (length(absent) > 0) {
        fail(
            "`", argument, "` names genes that are not in the data: ",
            listSome(absent), ".", if (all(absent %in% cells)) TURN_HINT
        )
    }
    rows[match(wanted, distinct)]
}

nameCells <- function(source, cells) {
    paste(
        ngettext(length(cells), "cell", "cells"),
        listSome(nameOr(source$cells, cells))
    )
}

nameOr <- function(names, at) if (is.null(names)) at else names[at]
