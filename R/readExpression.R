#' Read an expression matrix from a file or folder
#'
#' Reads delimited tables, Cell Ranger output, `.h5ad` and `.loom` files into a
#' sparse matrix. Rows and columns that are not expression values are left out
#' with a message.
#'
#' @details
#' * **Tables**, plain or gzipped, have one row per gene, with tabs, commas,
#'   semicolons or spaces between fields. Title lines, empty rows, annotation
#'   columns (such as featureCounts') and summary rows (such as htseq-count's)
#'   are left out.
#' * **Cell Ranger** output (version 2 or later) is a folder, the `.mtx` file in
#'   it, or an `.h5` file. Only "Gene Expression" features are kept. A repeated
#'   symbol becomes `symbol_id`.
#' * From an **`.h5ad`** file the `counts` layer is taken, else `X` unless it is
#'   scaled, else `raw`. A message says which.
#' * From a **`.loom`** file the main matrix is taken.
#'
#' The HDF5 formats need the rhdf5 package. [vasc()] reads them in blocks when
#' it is given their path, so they need not fit in memory.
#'
#' A truncated file is an error. The exception is uncompressed text that was cut
#' where it still looks whole: at the end of a table's row, or inside the last
#' number.
#'
#' @param path String: the file or folder.
#' @param use_ids `TRUE` or `FALSE`: name rows by gene id, not by symbol, where
#'   a Cell Ranger, `.h5ad` or `.loom` file has both.
#' @param genome String or `NULL`: the genome to read from Cell Ranger output
#'   that keeps several apart.
#' @param layer String or `NULL`: the layer to read from an `.h5ad` or `.loom`
#'   file. For `.h5ad`, `"X"` and `"raw"` are accepted too.
#' @param dec `"."`, `","` or `NULL`: a table's decimal mark. `NULL` decides
#'   from the values, and stops where they could be read both ways.
#' @param header `TRUE`, `FALSE` or `NA`: whether a table's first row names the
#'   cells. `NA` decides from that row.
#' @param gene_column Whole number or `NULL`: the position of a table's column
#'   of gene names, or 0 if there is none. `NULL` takes the first text column.
#' @param leave_out Character vector or `NULL`: a table's further columns and
#'   rows to leave out, by name. `NULL` stops at a column that is unlike the
#'   others; `character()` keeps it.
#' @param n_threads Whole number or `NULL`: the threads that parse text, as in
#'   [vasc()].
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
                           leave_out = NULL, n_threads = NULL) {
    file <- openFile(
        path, use_ids, genome, layer, dec, header, gene_column, leave_out,
        n_threads
    )
    x <- file$read(seq_len(file$dim[2]))
    if (!file$on_disk) {
        if (isTRUE(file$cells_in_rows)) {
            message("Its rows are cells: pass it on with `transposed = TRUE`.")
        }
        return(x)
    }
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
    if (dir.exists(path)) path <- findMatrix(path, genome)
    fileOpener(path)(path, options)
}
formals(openFile) <- c(formals(readExpression), list(prefer = NULL))

checkedFileOptions <- function(options) {
    checkFlag(options$use_ids, "use_ids")
    checkFlag(options$header, "header", na = TRUE)
    given <- names(Filter(Negate(is.null), options))
    for (name in intersect(c("genome", "layer"), given)) {
        checkString(options[[name]], name)
    }
    if ("gene_column" %in% given) {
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
    if (startsWithBytes(path, c(0x89, 0x48, 0x44, 0x46))) return(openHdf5)
    other <- "[.](xlsx?|ods|rds|rda|rdata|zip|tar|h5|h5ad|loom)([.]gz)?$"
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
