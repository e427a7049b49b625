# Delimited tables: telling genes and cells from what else they hold.

# Columns that may be numeric and are still not cells.
ID_COLUMNS <- "^(((entrez.?)?gene|entrez|feature)([ ._]?id|s)?|id)$"
ANNOTATION_COLUMNS <- paste0(
    ID_COLUMNS,
    "|^(chr|chrom|chromosome|start|end|strand|((gene|effective).?)?length)$"
)

# Written by htseq-count (once without the underscores), STAR and spreadsheets.
SUMMARY_ROWS <- paste0(
    "^((__)?(no_feature|ambiguous|too_low_aQual|not_aligned|",
    "alignment_not_unique)|N_(unmapped|multimapping|noFeature|ambiguous)|",
    "(grand )?totals?:?|sum)$"
)

tableToMatrix <- function(columns, dec, gene_column, path) {
    labels <- rlang::names2(columns)
    text <- vapply(columns, isText, NA)
    if (is.null(gene_column)) gene_column <- findGenes(columns, text, path)
    checkCount(gene_column, min = 0, max = length(columns))
    named <- gene_column > 0 && !isBlank(columns[[gene_column]])
    genes <- if (named) as.character(columns[[gene_column]])
    other <- text | grepl(ANNOTATION_COLUMNS, labels, ignore.case = TRUE)
    # An unnamed first column holds row names or numbers.
    if (gene_column > 1 && identical(names(columns)[1], "")) other[1] <- TRUE
    cells <- seq_along(columns) != gene_column
    noteLeftOut("annotation columns", labels[cells & other])
    cells <- cells & !other
    unnamed <- cells & !nzchar(labels)
    cells[unnamed] <- !vapply(columns[unnamed], isBlank, NA)
    if (!any(cells)) failFile(path, "it has no columns of numbers.")
    columns <- columns[cells]
    summary <- grep(SUMMARY_ROWS, genes, ignore.case = TRUE)
    noteLeftOut("summary rows", genes[summary])
    if (length(summary)) {
        columns <- lapply(columns, `[`, -summary)
        genes <- genes[-summary]
    }
    columnsToSparse(columns, list(genes, names(columns)), dec, path)
}

# Words without one number. A column of missing values is a cell gone wrong.
isText <- function(column) {
    is.character(column) && !any(looksNumeric(column)) &&
        !all(grepl("^(|NA|NaN|n/a|null|#.*)$", column, ignore.case = TRUE))
}

findGenes <- function(columns, text, path) {
    first <- columns[[1]]
    label <- names(columns)[1]
    if (is.character(first) && mean(looksNumeric(first)) < 0.5) return(1)
    if (any(grepl(ID_COLUMNS, label, ignore.case = TRUE))) return(1)
    if (any(text)) return(which.max(text))
    if (identical(label, "")) return(1)
    if (anyDuplicated(first) || !is.integer(first)) return(0)
    failFile(
        path, "its first column (", listSome(first), ") could hold gene ids ",
        "or a cell. Use readExpression(path, gene_column = 1) for ids, or ",
        "`gene_column = 0` if no column names the genes."
    )
}

columnsToSparse <- function(columns, dimnames, dec, path) {
    rows <- length(columns[[1]])
    if (!rows) failFile(path, "it has no genes.")
    checkShape(rows, length(columns))
    x <- sparseFromBlocks(length(columns), rows, function(cell) {
        column <- columns[[cell]]
        values <- if (is.numeric(column)) column else asNumbers(column, dec)
        gene <- match(FALSE, is.finite(values))
        if (!is.na(gene)) {
            failValue(
                path, dimnames, gene, cell, column[gene],
                if (looksNumeric(column[gene])) {
                    " Save the file without thousands marks, or set `dec`."
                }
            )
        }
        values
    })
    namedMatrix(x, dimnames, path)
}

asNumbers <- function(column, dec) {
    text <- as.character(column)
    if (dec == ",") text <- chartr(",.", ".,", text)
    suppressWarnings(as.numeric(text))
}
