# The tables that describe genes and cells in .h5ad and .loom files. One is a
# group with a member for each column, or in anndata 0.6 a compound dataset.

h5Labels <- function(file, table) {
    if (!h5Has(file, table)) return(character())
    if (!h5IsGroup(file, table)) return(names(h5Compound(file, table)))
    setdiff(h5Children(file, table), "__categories")
}

h5Compound <- function(file, name) {
    # Its warnings are about the types of single columns.
    suppressWarnings(rhdf5::h5read(
        file, name, compoundAsDataFrame = FALSE, bit64conversion = "double"
    ))
}

h5Column <- function(file, table, label) {
    if (h5IsGroup(file, table)) {
        values <- h5Decode(file, paste0(table, "/", label))
        categories <- paste0(table, "/__categories/", label)
    } else {
        values <- h5Vector(h5Compound(file, table)[[label]])
        categories <- paste0("uns/", label, "_categories")
    }
    if (!h5Has(file, categories) || !is.numeric(values)) return(values)
    asCategories(values, h5Decode(file, categories))
}

h5Decode <- function(file, name) {
    if (!h5IsGroup(file, name)) return(h5First(file, name))
    part <- function(part) h5Decode(file, paste0(name, "/", part))
    if (h5Has(file, paste0(name, "/codes"))) {
        return(asCategories(part("codes"), part("categories")))
    }
    replace(part("values"), as.logical(part("mask")), NA)
}

# Codes count from 0, and -1 is missing.
asCategories <- function(codes, categories) {
    factor(codes, seq_along(categories) - 1, categories)
}

h5Features <- function(file, table, index) {
    read <- function(label) h5Column(file, table, label)
    findFeatures(h5Labels(file, table), read, index)
}

# Gives function(name), which reads that column for all `n` cells. MuData has a
# second table, for the cells of all its modalities.
annotationReader <- function(path, stamp, tables, n) {
    force(list(path, stamp, tables, n))
    function(name) {
        file <- localHdf5(path, stamp)
        labels <- strictly(path, lapply(tables, h5Labels, file = file))
        at <- Position(function(labels) name %in% labels, labels)
        if (is.na(at)) {
            failFile(
                path, "its cells have no column ", listSome(name),
                ". There are: ", listSome(unique(unlist(labels)), 100), "."
            )
        }
        values <- strictly(path, h5Column(file, tables[at], name))
        if (at > 1) {
            cells <- lapply(tables, h5adIndex, file = file)
            names(values) <- cells[[2]]
            values <- unname(matchCells(values, cells[[1]], n, name))
        }
        if (length(values) == n) return(values)
        failFile(path, listSome(name), " has not one value for each cell.")
    }
}
