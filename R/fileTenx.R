# Cell Ranger's folders and .h5 files.

MTX_PATTERN <- "(matrix)?[.]mtx([.]gz)?$"

openTenxFolder <- function(path, use_ids, genome) {
    mtx <- if (dir.exists(path)) findMtx(path, genome) else path
    features <- readBeside(mtx, c("features", "genes"))
    barcodes <- readBeside(mtx, "barcodes")
    # A lone .mtx file is a matrix without names.
    found <- !c(is.null(features), is.null(barcodes))
    if (!all(found) && (any(found) || dir.exists(path))) {
        wanted <- c("features.tsv (or genes.tsv)", "barcodes.tsv")[!found]
        failFile(mtx, "there is no ", wanted[1], " beside it.")
    }
    x <- readMtx(mtx)
    checkNameCounts(list(features[[1]], barcodes[[1]]), dim(x), mtx)
    # The columns are id, symbol and type; older files stop early.
    features <- features[1:3]
    genes <- describeGenes(
        features[[2]], features[[1]], features[[3]], use_ids, path
    )
    if (!is.null(genes$keep)) x <- x[genes$keep, , drop = FALSE]
    x <- namedMatrix(x, list(genes$names, barcodes[[1]]), mtx)
    # Other programs write this layout too, and not only counts.
    inMemory(x, logged = if (all(x@x == round(x@x))) FALSE else NA)
}

# Version 2 has a folder for each genome.
findMtx <- function(folder, genome) {
    search <- function(folders) {
        list.files(folders, MTX_PATTERN, full.names = TRUE, ignore.case = TRUE)
    }
    files <- search(folder)
    if (!length(files)) files <- search(list.dirs(folder, recursive = FALSE))
    files <- files[!duplicated(sub("[.]gz$", "", files))]
    if (!length(files)) failFile(folder, "it has no matrix.mtx file.")
    if (anyDuplicated(dirname(files))) {
        failFile(
            folder, "it has several matrices. Give the path of one of ",
            listSome(basename(files)), "."
        )
    }
    files[choosePart(genome, basename(dirname(files)), folder, "genome")]
}

# GEO puts the sample's name in front of all three files.
readBeside <- function(mtx, stems) {
    prefix <- sub(MTX_PATTERN, "", mtx, ignore.case = TRUE)
    prefixes <- c(prefix, paste0(dirname(mtx), "/"))
    names <- outer(stems, c(".tsv", ".tsv.gz"), paste0)
    path <- Find(file.exists, t(outer(prefixes, c(names), paste0)))
    if (is.null(path)) return(NULL)
    lines <- readText(path)
    lines <- lines[grepl("\\S", lines, useBytes = TRUE)]
    if (!length(lines)) failFile(path, "it is empty.")
    sep <- findSeparator(lines, c("\t", ";", ","))
    parseRows(lines, sep, ".", path, colClasses = "character")
}

readMtx <- function(path) {
    size <- strictly(path, scan(path, n = 3, comment.char = "%", quiet = TRUE))
    if (length(size) < 3) failFile(path, "it is truncated.")
    checkShape(size[1], size[2])
    checkTextMemory(48 * size[3])
    x <- strictly(path, Matrix::readMM(path))
    Matrix::drop0(asColumnSparse(x, FALSE))
}

checkNameCounts <- function(names, dim, path) {
    wrong <- which(lengths(names) != dim & !vapply(names, is.null, NA))[1]
    if (!is.na(wrong)) {
        failFile(
            path, "it has ", withCommas(dim[wrong]), " ",
            c("genes", "cells")[wrong], " but ",
            withCommas(lengths(names)[wrong]), " names for them. A file is ",
            "truncated or belongs to other data."
        )
    }
}

describeTenx <- function(file, path, genome) {
    groups <- h5Children(file, "/")
    groups <- groups[vapply(groups, isTenxGroup, NA, file = file)]
    if (!length(groups)) {
        failFile(path, "it is not a Cell Ranger, .h5ad or .loom file.")
    }
    # From version 3, all genomes share one matrix.
    if (identical(groups, "matrix") && !is.null(genome)) {
        failFile(path, "it does not keep genomes apart. Omit `genome`.")
    }
    group <- groups[choosePart(genome, groups, path, "genome")]
    read <- function(...) h5First(file, paste0(group, "/", c(...)))
    list(
        matrix = list(name = group, layout = "by_cell", dim = read("shape")),
        symbols = read("features/name", "gene_names"),
        ids = read("features/id", "genes"),
        types = read("features/feature_type"),
        cells = read("barcodes"), logged = FALSE
    )
}

isTenxGroup <- function(name, file) {
    all(c("barcodes", "indptr", "shape") %in% h5Children(file, name))
}
