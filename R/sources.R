# Every input becomes a source, a list of:
# * `dim`, the names of its `genes` and `cells`, and whether it is `on_disk`;
# * `read(cells)`, which returns a block, list(x = a dgCMatrix, cells = those of
#   its columns that are meant), so that a matrix in memory is never copied;
# * `logged`: what the layer's name or the format says, or NA;
# * `origin`: the layer and the group that it came from (see containers.R);
# * for some objects, the rows' feature `types`; and where some are left out,
#   `all_rows` (see features.R);
# * for some files, `annotation(name)`, which reads a column about the cells;
# * `is_new`: whether it is new data for a model;
# * for messages, the arguments that it is `chosen_by`, and templates of code.

# `...` goes to the file's reader or to the container's layout.
asSource <- function(x, transposed = FALSE, ..., n_threads = 1) {
    source <- openSource(x, transposed, NULL, n_threads, ...)
    if (any(source$dim == 0)) fail("The data have no genes or no cells.")
    onlyGenes(source)
}

# New data, from the same layer as the model's. They may have no cells.
modelSource <- function(model, x, transposed = FALSE, ..., n_threads = 1) {
    origin <- modelOrigin(model)
    like <- list(
        layer = origin[1], group = origin[2], logged = modelScale(model)$logged
    )
    source <- openSource(x, transposed, like, n_threads, ...)
    if (source$dim[1] == 0) fail("The data have no genes.")
    source$is_new <- TRUE
    genes <- modelGenes(model)
    named <- !is.null(genes) && !is.null(source$genes)
    onlyGenes(source, if (named) genes else length(modelRoles(model)))
}

openSource <- function(x, transposed, like, n_threads, ...) {
    checkFlag(transposed)
    source <- if (rlang::is_string(x)) {
        fileSource(x, transposed, like, n_threads, ...)
    } else if (isContainer(x)) {
        if (transposed) {
            fail("`transposed` does not apply to a ", class(x)[1], ".")
        }
        containerSource(x, like, n_threads, ...)
    } else {
        checkArguments(NULL, ...)
        matrixSource(x, transposed, n_threads)
    }
    checkShape(source$dim[1], source$dim[2])
    source$transposed <- transposed
    source
}

# A line of R that keeps the cells of `x` whose sums over `rows` pass `test`.
codeToKeep <- function(source, x, test, rows = NULL) {
    object <- sprintf(source$object_code, x)
    values <- sprintf(source$values_code, object)
    if (source$transposed) values <- paste0("Matrix::t(", values, ")")
    if (is.null(rows)) rows <- geneRowsCode(source)
    if (!is.null(rows)) values <- paste0(values, "[", rows, ", ]")
    kept <- paste0("Matrix::colSums(", values, ") ", test)
    index <- if (source$transposed) c(kept, "") else c("", kept)
    paste0(x, " <- ", object, "[", toString(index), "]")
}

howToChoose <- function(source) {
    if (is.null(source$chosen_by)) return("")
    paste0(", with `", paste(source$chosen_by, collapse = "` or `"), "`")
}

checkArguments <- function(known, ...) {
    unknown <- setdiff(rlang::names2(list(...)), known)
    if (length(unknown) == 0) return(invisible())
    advice <- Filter(function(names) any(unknown %in% names), OTHERS_ARGUMENTS)
    fail(
        "Unknown argument for this input: ", listSome(unknown), ". ",
        if (length(advice) > 0) {
            names(advice)[1]
        } else {
            "Training settings go in `control = vascControl(...)`."
        },
        if (length(known) > 0) {
            paste0(" This input takes ", listSome(known, 9), ".")
        }
    )
}

# What to tell users who pass scater's or Seurat's arguments.
OTHERS_ARGUMENTS <- list(
    "VASC weighs all genes itself; to give it only some, pass `subset_row`." =
        c("ntop", "nfeatures", "scale", "scale_features"),
    "VASC starts from the counts, not from a reduction: leave it out." =
        c("dimred", "n_dimred", "use_dimred", "pca", "dims", "reduction"),
    "The seed is `seed`, and the map's dimensions are `ncomponents`." =
        c("seed.use", "n.components", "n_components", "npcs"),
    "The variables to remove go in `batch` and `covariates`." =
        c("group.by.vars", "vars.to.regress", "batch_key", "block")
)

newSource <- function(dim, dimnames, read, on_disk = FALSE) {
    list(
        dim = dim, genes = dimnames[[1]], cells = dimnames[[2]], read = read,
        on_disk = on_disk, logged = NA, is_new = FALSE, object_code = "%s",
        values_code = "%s"
    )
}

fileSource <- function(path, transposed, like, n_threads, ...) {
    known <- setdiff(names(formals(readExpression)), c("path", "n_threads"))
    checkArguments(known, ...)
    # A file keeps its logs in X.
    prefer <- if (isTRUE(like$logged) && is.na(like$layer)) "X" else like$layer
    file <- openFile(path, ..., prefer = prefer, n_threads = n_threads)
    if (isTRUE(file$cells_in_rows != transposed)) {
        fail(
            "This file shows which way round it is: ",
            if (transposed) "drop" else "use", " `transposed = TRUE`. To ",
            "overrule that, pass `readExpression(path)`."
        )
    }
    source <- if (file$on_disk) {
        newSource(file$dim, file$dimnames, copyingReader(file$read), TRUE)
    } else {
        matrixSource(file$read(seq_len(file$dim[2])), transposed, n_threads)
    }
    source$logged <- file$logged
    source$origin <- file$part
    source$annotation <- file$annotation
    source$object_code <- "readExpression(%s)"
    source
}

matrixSource <- function(x, transposed, n_threads) {
    if (inherits(x, c("data.frame", "DataFrame"))) {
        source <- matrixSource(frameToSparse(x, n_threads), transposed, 1)
        # A column of names adds to each row's sum, but is a column to keep.
        numbers <- if (transposed) "Filter(is.numeric, %s)" else "%s"
        source$values_code <- paste0("data.matrix(", numbers, ")")
        return(source)
    }
    # It cannot be sliced.
    if (inherits(x, "COO_SparseMatrix")) x <- methods::as(x, "dgCMatrix")
    if (inherits(x, "sparseMatrix")) {
        x <- asColumnSparse(x, transposed)
        return(newSource(dim(x), dimnames(x), viewingReader(x)))
    }
    if (inherits(x, "denseMatrix")) x <- as.matrix(x)
    checkMatrixClass(x)
    turn <- if (transposed) rev else identity
    read <- copyingReader(slicer(x, transposed, n_threads))
    newSource(turn(dim(x)), turn(dimnames(x)), read, inherits(x, ON_DISK))
}

ON_DISK <- c("DelayedMatrix", "IterableMatrix")

checkMatrixClass <- function(x) {
    if (is.numeric(x) && is.null(dim(x))) {
        fail("The data are a vector. Take one cell with x[, i, drop = FALSE].")
    }
    numbers <- is.matrix(x) && (is.numeric(x) || is.logical(x))
    ok <- numbers || inherits(x, c(ON_DISK, "SparseArray"))
    checkThat(ok && length(dim(x)) == 2, "x", paste(
        "a numeric matrix, a data frame, a DelayedMatrix, a",
        "SummarizedExperiment, a Seurat object or a path, not",
        if (is.matrix(x)) paste("a", typeof(x), "matrix") else class(x)[1]
    ))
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

slicer <- function(x, transposed, n_threads) {
    force(transposed)
    force(n_threads)
    if (is.matrix(x)) {
        return(function(cells) denseToSparse(x, cells, transposed, n_threads))
    }
    function(cells) {
        part <- if (transposed) {
            x[cells, , drop = FALSE]
        } else {
            x[, cells, drop = FALSE]
        }
        asColumnSparse(methods::as(part, "dgCMatrix"), transposed)
    }
}

# The chosen columns of a base matrix, or rows if `transposed`, without names.
denseToSparse <- function(x, cells, transposed = FALSE, n_threads = 1) {
    cpp_sparse_from_dense(x, cells, transposed, n_threads)
}

asColumnSparse <- function(x, transposed) {
    # The engine checks a dgCMatrix itself; Matrix's coercions trust the slots.
    if (isS4(x) && (transposed || !inherits(x, "dgCMatrix"))) {
        methods::validObject(x)
        # Each step's copy lives until the next one is made.
        checkMemory(
            2 * as.numeric(utils::object.size(x)), "Converting this matrix",
            "Pass a dgCMatrix with genes in rows, or a file."
        )
    }
    # General first, or a nearly symmetric matrix would be made exactly so.
    for (class in c("generalMatrix", "CsparseMatrix", "dMatrix")) {
        if (!inherits(x, class)) x <- methods::as(x, class)
    }
    if (transposed) Matrix::t(x) else x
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
