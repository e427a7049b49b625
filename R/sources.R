# Every input becomes a source: a list of `dim`, the names of its `genes` and
# `cells`, `on_disk`, `logged` (what the assay's name says, or NA), `assay`,
# `code` for messages, and `read(cells)`. That returns a block, list(x = a
# dgCMatrix, cells = its columns that are meant), so that a matrix already in
# memory is never copied.

# `prefer` names the assays to try first; `...` goes to the file's reader or the
# container's adapter.
asSource <- function(x, transposed = FALSE, prefer = NULL, ...) {
    checkFlag(transposed)
    if (isContainer(x) && transposed) {
        fail("`transposed` does not apply to a ", class(x)[1], ".")
    }
    source <- if (rlang::is_string(x)) {
        fileSource(withArguments(openFile, x, ...), transposed)
    } else if (isContainer(x)) {
        containerSource(x, prefer, ...)
    } else {
        withArguments(function(x) matrixSource(x, transposed), x, ...)
    }
    checkShape(source$dim[1], source$dim[2])
    if (any(source$dim == 0)) fail("The data have no genes or no cells.")
    c(source, list(code = codeFor(x, transposed, source$assay)))
}

# Templates of R code to get this input's values, and to keep some of its cells.
codeFor <- function(x, transposed, assay) {
    object <- if (rlang::is_string(x)) "readExpression(%s)" else "%s"
    values <- if (is.data.frame(x)) "data.matrix(%s)" else object
    if (isContainer(x) && !inherits(x, "Seurat")) {
        name <- if (is.null(assay)) "1" else listSome(gsub("%", "%%", assay))
        values <- paste0("SummarizedExperiment::assay(%s, ", name, ")")
    }
    list(
        values = if (transposed) paste0("Matrix::t(", values, ")") else values,
        keep = paste0(object, if (transposed) "[%s, ]" else "[, %s]")
    )
}

# Calls `fun`, refusing arguments that it lacks.
withArguments <- function(fun, x, ...) {
    unknown <- setdiff(rlang::names2(list(...)), names(formals(fun))[-1])
    if (length(unknown) > 0) {
        fail(
            "Unknown argument for this input: ", listSome(unknown),
            ". Training settings go in `control = vascControl(...)`."
        )
    }
    fun(x, ...)
}

newSource <- function(dim, dimnames, read, on_disk = FALSE) {
    list(
        dim = dim, genes = dimnames[[1]], cells = dimnames[[2]], read = read,
        on_disk = on_disk, logged = NA
    )
}

fileSource <- function(file, transposed) {
    if (file$on_disk && transposed) {
        fail(
            "This file says which way round it is. To turn it even so, pass ",
            "`readExpression(path)` with `transposed = TRUE`."
        )
    }
    source <- if (file$on_disk) {
        newSource(file$dim, file$dimnames, copyingReader(file$read), TRUE)
    } else {
        matrixSource(file$read(seq_len(file$dim[2])), transposed)
    }
    source$logged <- file$logged
    source
}

matrixSource <- function(x, transposed = FALSE) {
    if (is.data.frame(x)) x <- frameToMatrix(x)
    on_disk <- inherits(x, c("DelayedMatrix", "IterableMatrix"))
    if (inherits(x, "sparseMatrix")) {
        x <- asColumnSparse(x, transposed)
        return(newSource(dim(x), dimnames(x), viewingReader(x)))
    }
    numeric <- is.matrix(x) && (is.numeric(x) || is.logical(x))
    checkThat(numeric || on_disk || inherits(x, "Matrix"), "x", paste(
        "a numeric matrix, a data frame, a DelayedMatrix, a",
        "SummarizedExperiment, a Seurat object or a path, not",
        if (is.matrix(x)) paste("a", typeof(x), "matrix") else class(x)[1]
    ))
    turn <- if (transposed) rev else identity
    read <- copyingReader(slicer(x, transposed))
    newSource(turn(dim(x)), turn(dimnames(x)), read, on_disk)
}

# The readers are made here so that they hold nothing else: workers get copies.
viewingReader <- function(x) {
    force(x)
    function(cells) list(x = x, cells = cells)
}

copyingReader <- function(slice) {
    force(slice)
    function(cells) list(x = slice(cells), cells = seq_along(cells))
}

slicer <- function(x, transposed) {
    force(x)
    force(transposed)
    function(cells) {
        part <- if (transposed) {
            x[cells, , drop = FALSE]
        } else {
            x[, cells, drop = FALSE]
        }
        if (is.matrix(part)) {
            part <- unclass(part)
        } else if (!inherits(part, "Matrix")) {
            part <- methods::as(part, "dgCMatrix")
        }
        asColumnSparse(part, transposed)
    }
}

asColumnSparse <- function(x, transposed) {
    # The engine checks a dgCMatrix itself; Matrix's coercions trust the slots.
    if (isS4(x) && (transposed || !inherits(x, "dgCMatrix"))) {
        methods::validObject(x)
    }
    # General first, or a nearly symmetric matrix would be made exactly so.
    for (class in c("generalMatrix", "CsparseMatrix", "dMatrix")) {
        if (!inherits(x, class)) x <- methods::as(x, class)
    }
    if (transposed) Matrix::t(x) else x
}

frameToMatrix <- function(x) {
    x <- as.data.frame(x)
    names <- if (.row_names_info(x) > 0) rownames(x)
    if (ncol(x) > 0 && (is.character(x[[1]]) || is.factor(x[[1]]))) {
        first <- as.character(x[[1]])
        if (is.null(names) || identical(names, first)) {
            names <- first
            x[[1]] <- NULL
        }
    }
    text <- !vapply(x, function(v) is.numeric(v) || is.logical(v), TRUE)
    if (any(text)) {
        fail(
            "Column ", listSome(names(x)[text]), " of the data frame is not ",
            "numeric. Only the first column may be text, for the row names."
        )
    }
    x <- as.matrix(x)
    rownames(x) <- names
    x
}

# A block that holds only the cells that it means.
compactBlock <- function(block) {
    x <- block$x
    lengths <- x@p[block$cells + 1] - x@p[block$cells]
    at <- sequence(lengths, from = x@p[block$cells] + 1L)
    list(
        x = methods::new("dgCMatrix",
            i = x@i[at], x = x@x[at], p = c(0L, cumsum(lengths)),
            Dim = c(nrow(x), length(lengths))
        ),
        cells = seq_along(lengths)
    )
}
