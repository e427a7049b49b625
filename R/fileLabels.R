# What the labels of rows and columns say that they hold.

# Labels are compared without their case and punctuation.
labelKeys <- function(labels) {
    ascii <- iconv(labels, "latin1", "ASCII", "?")
    tolower(gsub("[ ._:#/()-]", "", ascii, perl = TRUE))
}

isLabel <- function(keys, ...) {
    grepl(paste0("^(", paste(c(...), collapse = "|"), ")$"), keys, perl = TRUE)
}

# None of these may be a gene's symbol, as GC, IDS, MAX, row and y are.
ID_LABELS <- c(
    "(ncbi|entrez|ensembl|hgnc|mgi)(gene)?(ids?)?", "id|names?|symbols?",
    "(cell|spot|nucleus)(id|index|label|barcodes?|number)",
    "(gene|feature|transcript|probe|cell|barcode|entity|sample)(s|ids?|names?)?"
)
NUMBERING_LABELS <- c("", "unnamed\\d*", "index", "row(id|names?|number)")
ANNOTATION_LABELS <- c(
    "chr|chrom|chromosome(name)?|seqnames?|strand|description|width",
    "(gene|tx)?(start|end|stop)(pos|position)?|gc(content|percent)|taxid",
    "(gene|transcript|exon|eff|effective)?length(bp|kb)?",
    "(seurat)?clusters?|leiden|louvain|batch|label|(cell|gene|bio)type",
    "condition|donor|plate|replicate|time(point)?|day|age|sex|stage",
    "hours?|weeks?|dose|group|treatment|genotype|tissue|patient",
    "fov|area|volume|(center|centroid)[xyz]|[xyz]centroid"
)
SUMMARY_LABELS <- c(
    "(grand|row|col|column)?(total|sum|mean|average|avg|median)s?|basemean",
    "min|minimum|maximum|stdd?ev|(genes|cells)detected|detected(genes)?",
    "(total|mean|avg|sum)(counts?|umis?|reads|expr|expression|features)(mt)?",
    "variance|librarysize|sizefactors?|(percent|pct)(counts)?(mt|mito)",
    "n(counts|cells|genes|umis?)(bycounts)?|n(count|feature)(rna|sct)",
    # From htseq-count and STAR.
    "n?nofeature|n?ambiguous|toolowaqual|notaligned|alignmentnotunique",
    "nunmapped|nmultimapping"
)

isOtherLabel <- function(labels) {
    # None has a digit, which spares most names the slow test.
    other <- !grepl("[0-9]", labels, perl = TRUE, useBytes = TRUE)
    other[other] <- isLabel(
        labelKeys(labels[other]), ID_LABELS, ANNOTATION_LABELS, SUMMARY_LABELS
    )
    other
}

# What files call the columns that describe their genes and cells, best first.
COLUMN_ROLES <- list(
    symbols = c("featurename", "(gene)?symbols?", "genenames?", "genes?"),
    ids = c("geneids?", "ensembl(gene)?(ids?)?", "accession", "(feature)?id"),
    types = c("featuretypes?", "modality", "type"),
    cells = c("cellid", "(cell)?barcodes?", "bcwells", "cell(name)?s?")
)

# The label of the column that plays `role`, or NULL.
findColumn <- function(labels, role) {
    keys <- labelKeys(labels)
    found <- lapply(COLUMN_ROLES[[role]], function(key) isLabel(keys, key))
    if (any(unlist(found))) labels[Find(any, found)][1]
}

# Symbols, ids and types, of which read(label) gives one. The `index` holds the
# symbols, unless a column of symbols mostly differs from it.
findFeatures <- function(labels, read, index) {
    roles <- stats::setNames(nm = c("symbols", "ids", "types"))
    features <- lapply(roles, function(role) {
        label <- findColumn(labels, role)
        if (length(label)) asNames(read(label))
    })
    index <- asNames(index)
    if (is.null(index)) return(features)
    if (is.null(features$symbols) || mean(index %in% features$symbols) >= 0.5) {
        features$symbols <- index
    } else if (is.null(features$ids)) {
        features$ids <- index
    }
    features
}
