# Loom files, as loompy, anndata and Bioconductor name their attributes.

describeLoom <- function(file, path, options) {
    places <- c(matrix = "matrix", h5Layers(file, ""))
    chosen <- chooseMatrix(file, places, options, path)
    if (chosen$name != "matrix") noteReading(chosen$name, path)
    genes <- loomIndex(file, "row_attrs", "symbols", c("var_names", "rownames"))
    cells <- loomIndex(file, "col_attrs", "cells", c("obs_names", "colnames"))
    c(chosen, list(
        matrix = list(
            name = chosen$name, layout = "dense_by_gene",
            dim = rev(h5Dim(file, chosen$name))
        ),
        features = h5Features(file, "row_attrs", genes),
        cells = cells, cell_tables = "col_attrs"
    ))
}

# anndata saves an index under whatever name it has, so the last resort is the
# one attribute that tells all rows apart.
loomIndex <- function(file, table, role, usual) {
    labels <- h5Labels(file, table)
    known <- c(intersect(usual, labels), findColumn(labels, role))
    if (length(known)) return(h5Column(file, table, known[1]))
    labels <- setdiff(labels, findColumn(labels, "ids"))
    columns <- lapply(labels, h5Column, file = file, table = table)
    columns <- Filter(function(v) is.character(v) && !anyDuplicated(v), columns)
    if (length(columns) == 1) columns[[1]]
}
