# What the readers of all formats share.

failFile <- function(path, ...) {
    rlang::abort(
        paste0("Cannot read \"", path, "\": ", ...), "vasc_file_error",
        call = NULL
    )
}

# Parsers report lost data with a mere warning. It is raised only once they have
# returned, since fread() must not be left in mid-call.
strictly <- function(path, code) {
    damaged <- function(problem) {
        if (inherits(problem, "vasc_file_error")) stop(problem)
        failFile(
            path, "it is truncated or damaged (", conditionMessage(problem),
            ")."
        )
    }
    seen <- new.env()
    value <- tryCatch(
        withCallingHandlers(code, warning = function(w) {
            seen$warning <- w
            invokeRestart("muffleWarning")
        }),
        error = damaged
    )
    if (!is.null(seen$warning)) damaged(seen$warning)
    value
}

startsWithBytes <- function(path, bytes) {
    identical(readBin(path, "raw", length(bytes)), as.raw(bytes))
}

readText <- function(path) {
    size <- file.size(path)
    if (startsWithBytes(path, c(0x1f, 0x8b))) size <- unzippedSize(path)
    checkTextMemory(8 * size)
    strictly(path, {
        readLines(path, warn = FALSE, encoding = "UTF-8", skipNul = TRUE)
    })
}

# R reads a cut gzip stream without complaint, so compare it with the size that
# a whole one ends in. Joined streams state only their last part's size.
unzippedSize <- function(path) {
    text <- withr::local_connection(gzfile(path, "rb"))
    size <- 0
    while (length(chunk <- strictly(path, readBin(text, "raw", 2^20)))) {
        size <- size + length(chunk)
        line_end <- chunk[length(chunk)] == 0x0a
    }
    bytes <- withr::local_connection(file(path, "rb", raw = TRUE))
    seek(bytes, max(file.size(path) - 4, 0))
    stated <- sum(as.numeric(readBin(bytes, "raw", 4)) * 256^(0:3))
    if (stated != size %% 2^32 && !(stated < size && line_end)) {
        failFile(path, "it is truncated. Download or copy it again.")
    }
    size
}

checkTextMemory <- function(bytes) {
    checkMemory(
        bytes, "Reading this file",
        "Save it as .h5ad and pass the path to vasc(), which reads in blocks."
    )
}

# The position of `value` among the `choices` that a file offers.
choosePart <- function(value, choices, path, name) {
    if (is.null(value) && length(choices) == 1) return(1L)
    if (!isTRUE(value %in% choices)) {
        if (!length(choices)) failFile(path, "it has no ", name, " to choose.")
        failFile(
            path, "`", name, "` must be one of ", listSome(choices, 20),
            ", as in readExpression(path, ", name, " = \"", choices[1], "\")."
        )
    }
    match(value, choices)
}

noteLeftOut <- function(what, names) {
    if (length(names)) message("Left out ", what, ": ", listSome(names), ".")
}

# Which features are genes, and their names. Any of the vectors may be NULL.
describeGenes <- function(symbols, ids, types, use_ids, path) {
    names <- if (is.null(symbols) || use_ids && !is.null(ids)) ids else symbols
    keep <- NULL
    gene <- grepl("^gene.expression$", types, ignore.case = TRUE)
    # Other programs put a biotype where Cell Ranger has the feature's type.
    if (!all(gene) && any(gene | grepl("Capture$|^Peaks$", types))) {
        if (any(startsWith("Gene Expression", types[!gene]))) {
            failFile(path, "a feature's type is truncated or missing.")
        }
        keep <- which(gene)
        if (!length(keep)) {
            failFile(path, "it has no genes, only ", listSome(unique(types)))
        }
        noteLeftOut("features that are not genes", unique(types[-keep]))
        names <- names[keep]
        ids <- ids[keep]
    }
    repeated <- names %in% names[duplicated(names)] & names != ids
    names[repeated] <- paste(names[repeated], ids[repeated], sep = "_")
    list(names = names, keep = keep)
}

# Takes 0-based rows `i` and pointers `p`, and copies them only if it must.
newSparse <- function(i, p, x, rows) {
    dims <- as.integer(c(rows, length(p) - 1))
    class <- methods::getClass("dgCMatrix", where = asNamespace("Matrix"))
    i <- as.integer(i)
    p <- as.integer(p)
    x <- as.double(x)
    result <- tryCatch(
        methods::new(class, i = i, p = p, x = x, Dim = dims),
        # Files need not sort the rows within a column.
        error = function(e) {
            Matrix::sparseMatrix(i, p = p, x = x, dims = dims, index1 = FALSE)
        }
    )
    if (min(x, 1, na.rm = TRUE) <= 0) Matrix::drop0(result) else result
}

# Joins `n` dense blocks of columns, of which only one exists at a time.
sparseFromBlocks <- function(n, rows, getBlock, check = identity) {
    parts <- vector("list", n)
    total <- 0
    for (k in seq_len(n)) {
        block <- getBlock(k)
        at <- which(block != 0 | is.na(block)) - 1L
        total <- total + length(at)
        check(total)
        parts[[k]] <- list(
            i = at %% rows, x = as.double(block[at + 1L]),
            n = tabulate(at %/% rows + 1L, length(block) / rows)
        )
    }
    p <- c(0, cumsum(collect(parts, "n")))
    newSparse(collect(parts, "i"), p, collect(parts, "x"), rows)
}

namedMatrix <- function(x, dimnames, path) {
    x@Dimnames <- dimnames
    at <- if (is.finite(sum(x@x))) NA else match(FALSE, is.finite(x@x))
    if (!is.na(at)) {
        cell <- findInterval(at - 1, x@p)
        failValue(path, dimnames, x@i[at] + 1, cell, x@x[at])
    }
    x
}

failValue <- function(path, dimnames, gene, cell, value, ...) {
    label <- function(names, at) listSome(nameOr(names, at))
    failFile(
        path, "gene ", label(dimnames[[1]], gene), " in cell ",
        label(dimnames[[2]], cell), " is ", listSome(value),
        ", not a finite number. Correct or remove it.", ...
    )
}
