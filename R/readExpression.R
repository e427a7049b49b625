#' Read an expression matrix from a file or folder
#'
#' Reads delimited tables, Matrix Market output, and HDF5 files into a sparse
#' matrix. What is not gene expression is left out with a message. Where a file
#' could be read in two ways, the error names the argument that decides.
#'
#' @section Tables:
#' A table is UTF-8 text, plain or gzipped, with tabs, commas, semicolons or
#' spaces between fields. Its rows become the matrix's rows; if they are cells,
#' give [vasc()] `transposed = TRUE`. Ids are read as text.
#'
#' Left out are title lines, empty rows, row numbers, columns of text, totals,
#' and what is named as an id, an antibody, an annotation (as featureCounts'
#' `Length` is) or a summary (as htseq-count's `__no_feature` is).
#' A first or last column that is unlike its neighbours is an error until
#' `leave_out` settles it. [vasc()] applies the same rules to a data frame.
#'
#' Uncompressed text does not show that it was cut at the end of a table's row,
#' or inside its last number. Any other truncation is an error.
#'
#' @section Matrix Market:
#' Give the `.mtx` file, or a folder at most three levels above it, such as Cell
#' Ranger's `outs` or STARsolo's `Gene`. A filtered matrix is taken before a raw
#' one. Genes and cells are named from the files beside it, as Cell Ranger,
#' STARsolo, kallisto, alevin-fry, Parse and GEO name those, and the matrix is
#' turned to fit them. A matrix that stands alone is read as it is, without
#' names. alevin-fry's three splicing states are added up.
#'
#' @section HDF5:
#' Cell Ranger's and CellBender's `.h5`, `.h5ad`, `.h5mu` and `.loom` files need
#' the rhdf5 package. From the last three the counts are taken wherever they
#' are, judging by the values: a layer named so, the main matrix, `raw`, or the
#' one other layer of whole numbers. Without counts, the first of these that is
#' not scaled is taken. Repeated cell names are numbered, by [make.unique()].
#'
#' [vasc()] reads these files in blocks when it is given their path, so they
#' need not fit in memory. A matrix that is stored by gene is first regrouped by
#' cell in [tempdir()], which takes 16 bytes for each non-zero value.
#'
#' @param path String: the file or folder.
#' @param use_ids Flag: name rows by gene id, where a file other than a table
#'   also has symbols. Otherwise a repeated symbol becomes `symbol_id`.
#' @param genome String or `NULL`: the genome to read from Cell Ranger output
#'   that keeps several apart.
#' @param layer String or `NULL`: the layer to read from an `.h5ad` or `.loom`
#'   file, or its `"X"`, `"raw"` or `"matrix"`; for alevin-fry, `"spliced"`,
#'   `"unspliced"` or `"ambiguous"`.
#' @param dec `"."`, `","` or `NULL`: a table's decimal mark; the other may set
#'   off thousands. `NULL` decides from the values, and stops where they could
#'   be read both ways, as `1.530` among whole numbers can.
#' @param header `TRUE`, `FALSE` or `NA`: whether a table's first row names the
#'   cells. `NA` decides from that row.
#' @param gene_column Whole number or `NULL`: the position of a table's column
#'   of gene names, or 0 if there is none. `NULL` takes the first text column.
#' @param leave_out Character vector or `NULL`: a table's further columns and
#'   rows to leave out, by name. `NULL` stops at a column that is unlike the
#'   others; `character()` keeps it.
#' @param n_threads Whole number or `NULL`: the threads that parse text, as in
#'   [vasc()].
#' @param modality String or `NULL` for the RNA: the part of an `.h5mu` to read.
#'
#' @return A `dgCMatrix` with genes in rows and cells in columns.
#'
#' @examples
#' path <- tempfile(fileext = ".csv")
#' writeLines(c("gene,cell1,cell2", "Actb,12,0", "Sox2,0,3"), path)
#' readExpression(path)
#' @export
readExpression <- function(path, use_ids = FALSE, genome = NULL, layer = NULL,
                           dec = NULL, header = NA, gene_column = NULL,
                           leave_out = NULL, n_threads = NULL,
                           modality = NULL) {
    file <- do.call(openFile, mget(names(formals(readExpression))))
    x <- file$read(seq_len(file$dim[2]))
    if (isTRUE(file$cells_in_rows)) {
        message("Its rows are cells: pass it on with `transposed = TRUE`.")
    }
    if (!file$on_disk) return(x)
    x@Dimnames <- file$dimnames
    checkFinite(x, path)
}

# Takes the arguments of readExpression(), and `prefer`, the name of a layer to
# take if the file has it. Gives a list of:
# - `dim`, `dimnames`, `on_disk` and `logged`, which is what the format says.
# - read(cells), for increasing positions. Blocks read from disk have no names,
#   and their values are unchecked.
# - `part`: the layer to prefer in new data, or NULL.
# - annotation(name), which gives a column for all cells, or NULL.
# - `cells_in_rows`: TRUE or FALSE where the file shows it, else NA.
openFile <- function() {
    checkString(path)
    options <- checkedFileOptions(mget(names(formals(openFile))))
    if (!file.exists(path)) fail("There is no file or folder \"", path, "\".")
    # An absolute path is never taken for a URL, and is valid on workers.
    path <- file.path(normalizePath(dirname(path), "/"), basename(path))
    zarr <- file.exists(file.path(path, c(".zgroup", ".zarray", "zarr.json")))
    if (any(zarr, grepl("[.]zarr([.]zip)?$", path))) {
        failFile(path, "it is a Zarr store. Save it with write_h5ad() first.")
    }
    if (dir.exists(path)) path <- findMatrix(path, genome)
    fileOpener(path)(path, options)
}
formals(openFile) <- c(formals(readExpression), list(prefer = NULL))

checkedFileOptions <- function(options) {
    checkFlag(options$use_ids, "use_ids")
    checkFlag(options$header, "header", na = TRUE)
    given <- Filter(Negate(is.null), options[c("genome", "layer", "modality")])
    Map(checkString, given, names(given))
    if (!is.null(options$gene_column)) {
        checkCount(options$gene_column, min = 0, name = "gene_column")
    }
    checkThat(
        is.null(options$dec) || rlang::is_string(options$dec, c(".", ",")),
        "dec", "\".\", \",\" or NULL"
    )
    checkThat(
        is.null(options$leave_out) || is.character(options$leave_out),
        "leave_out", "NULL or names of rows and columns"
    )
    options$n_threads <- newResources(options$n_threads, NULL)$n_threads
    options
}

fileOpener <- function(path) {
    if (grepl(MTX_PATTERN, path, ignore.case = TRUE)) return(openMtx)
    if (!is.na(hdf5Version(path))) return(openHdf5)
    other <- "[.](xlsx?|ods|rds|rda|rdata|zip|tar|h5(ad|mu)?|loom)([.]gz)?$"
    if (grepl(other, path, ignore.case = TRUE)) {
        failFile(
            path, "it is neither a text table nor an HDF5 file. Unpack an ",
            "archive, save a spreadsheet as CSV, or load R data in R."
        )
    }
    first <- strictly(path, readLines(path, 1, warn = FALSE, skipNul = TRUE))
    banner <- grepl("^%%MatrixMarket", first, useBytes = TRUE)
    if (any(banner)) openMtx else openTable
}

inMemory <- function(x, logged = NA, part = NULL, cells_in_rows = NA) {
    list(
        dim = dim(x), dimnames = dimnames(x),
        read = function(cells) {
            if (length(cells) == ncol(x)) x else x[, cells, drop = FALSE]
        },
        on_disk = FALSE, logged = logged, part = part,
        cells_in_rows = cells_in_rows, annotation = NULL
    )
}
