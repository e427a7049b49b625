# Tells genes from the other features that an experiment counts beside them:
# antibodies, hashtags, guides, peaks and control probes.

# Feature types, as pipelines and tutorials name them.
GENE_TYPE <- "^gene.?expression$|^gex$"
OTHER_TYPES <- paste0(
    "capture$|^(peaks?|atac|adt|hto|ab|custom|proteins?)$|antibody|hashtag|",
    "^protein expression$|codeword$|^(negative|genomic) control|^spike.?in"
)

# How such features' names start. Seurat and make.names() respell punctuation.
# None may match a gene, as ADTRP, Arabidopsis's ADT1 and the worm's adt-1 are,
# nor a barcode, in case cells are in rows.
TAG_NAMES <- c(
    "(?i:total.?seq|hashtag|sampletag.?[0-9]|anti[-_. ](human|mouse|rat))",
    "(ADT|CITE|AB|adt|prot)[-_.:](?![ACGT]{8})[A-Za-z]",
    "HTO[-_.]?([0-9]+|[A-Z])$", "CMO3[0-9]{2}$",
    # After punctuation. The possessive start spares plain names the search.
    paste0(
        "[[:alnum:]]*+.*(?<![ACGT]{8})[^[:alnum:]]((ADT|HTO|PROT|prot)$|",
        "(?i:(p|st)AbO$|total.?seq|isotype.?(control|ctrl)))"
    )
)
OTHER_NAMES <- c(
    TAG_NAMES, "(chr)?[0-9XY]{1,2}[-:_.][0-9]{3,}[-_.][0-9]{3,}$",
    "(?i:blank[-_.]?|negprb|negative|systemcontrol)[0-9]+$",
    "(NegControl(Probe|Codeword)|(Unassigned|Deprecated)Codeword)[-_.]",
    "X?[-_]{2}(no.feature|ambiguous|too.low.aQual|not.aligned|alignment.not)"
)

# Where some features are called gene expression, any other type is not. Else
# the types may be biotypes. anndata's concat() leaves some genes without one.
hasGeneType <- function(types) {
    has <- function(pattern) grepl(pattern, types, ignore.case = TRUE)
    if (!any(has(GENE_TYPE))) return(!has(OTHER_TYPES))
    has(GENE_TYPE) | types %in% c(NA, "", "nan", "NA")
}

# Which of `n` features are genes, by their `names` and `types`; either may be
# NULL. Data without any gene, such as a panel of antibodies, are meant as such.
findGeneRows <- function(n, names, types = NULL, starts = OTHER_NAMES) {
    gene <- rep(TRUE, n)
    if (!is.null(types)) gene <- hasGeneType(types)
    if (!is.null(names)) {
        pattern <- paste0("^(?:", paste(starts, collapse = "|"), ")")
        gene <- gene & !grepl(pattern, names, perl = TRUE, useBytes = TRUE)
    }
    gene | !any(gene)
}

# A table without the antibodies among its rows, or if `turned` its columns.
withoutTags <- function(x, turned) {
    names <- dimnames(x)[[1 + turned]]
    gene <- findGeneRows(length(names), names, starts = TAG_NAMES)
    if (all(gene)) return(x)
    noteOtherFeatures(gene, names)
    if (turned) x[, gene, drop = FALSE] else x[gene, , drop = FALSE]
}

noteOtherFeatures <- function(gene, names, types = NULL) {
    other <- which(!gene)
    said <- nameOr(names, other)
    if (!is.null(types)) {
        said <- ifelse(hasGeneType(types)[other], said, types[other])
    }
    noteLeftOut("features that are not genes", unique(said))
}

noteLeftOut <- function(what, names) {
    if (length(names)) message("Left out ", what, ": ", listSome(names), ".")
}

# The feature types in a table that describes an object's rows, or NULL.
featureTypes <- function(table) {
    keys <- labelKeys(as.character(names(table)))
    at <- which(isLabel(keys, COLUMN_ROLES$types))
    # Several may be there, such as a biotype beside Cell Ranger's type.
    columns <- lapply(at, function(k) as.character(table[[k]]))
    Find(function(types) !all(hasGeneType(types)), columns)
}

# A source without its other features, but for those that a model was fitted
# on, which are `known`: their names, or else their number.
onlyGenes <- function(source, known = NULL) {
    n <- source$dim[1]
    gene <- findGeneRows(n, source$genes, source$types)
    if (all(gene) || is.numeric(known) && known == n) return(source)
    if (is.character(known)) {
        gene <- gene | plainSpelling(source$genes) %in% plainSpelling(known)
        if (all(gene)) return(source)
    }
    noteOtherFeatures(gene, source$genes, source$types)
    source$all_rows <- list(names = source$genes, gene = gene)
    source$genes <- source$genes[gene]
    source$dim[1] <- sum(gene)
    source$read <- copyingReader(rowSlicer(source$read, which(gene)))
    source
}

rowSlicer <- function(read, rows) {
    force(list(read, rows))
    function(cells) compactBlock(read(cells))$x[rows, , drop = FALSE]
}

# As locateGenes(), for an argument that counts the rows as the user sees them.
locateRows <- function(wanted, source, argument) {
    all <- source$all_rows
    if (is.null(all)) {
        all <- list(names = source$genes, gene = rep(TRUE, source$dim[1]))
    }
    rows <- locateGenes(
        wanted, all$names, length(all$gene), argument, source$cells
    )
    cumsum(all$gene)[rows[all$gene[rows]]]
}

# R code for the rows that a source reads, or NULL if it reads all.
geneRowsCode <- function(source) {
    if (is.null(source$all_rows)) return(NULL)
    runs <- cellRuns(which(source$all_rows$gene))
    paste0("c(", toString(paste0(runs$first, ":", runs$last)), ")")
}
