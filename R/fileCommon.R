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

failNoRoom <- function(path) {
    failFile(
        path, "there is no room for a working copy in \"", tempdir(), "\". ",
        "Free some, or start R with TMPDIR set to another folder."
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

noteReading <- function(part, path) {
    message("Reading ", part, " from \"", basename(path), "\".")
}

noteLeftOut <- function(what, names) {
    if (length(names)) message("Left out ", what, ": ", listSome(names), ".")
}

# The genes' `names`, and in `rows` where each of `n` features goes, counted
# from 0, or -1 if it is no gene. `features` may have symbols, ids and types.
describeGenes <- function(features, n, use_ids, path) {
    gene <- rep_len(isGene(features$types, path), n)
    ids <- features$ids[gene]
    names <- if (!use_ids || is.null(ids)) features$symbols[gene]
    if (is.null(names)) names <- ids
    if (!is.null(ids)) {
        names <- ifelse(is.na(names) | !nzchar(names), ids, names)
        repeated <- names %in% names[duplicated(names)] & names != ids
        names[repeated] <- paste(names[repeated], ids[repeated], sep = "_")
    }
    list(names = names, rows = ifelse(gene, cumsum(gene) - 1L, -1L))
}

isGene <- function(types, path) {
    gene <- grepl("^gene.?expression$|^gex$", types, ignore.case = TRUE)
    # Other programs put a biotype where Cell Ranger has the feature's type.
    if (!any(gene | grepl("Capture$|^Peaks$", types))) return(TRUE)
    if (any(startsWith("Gene Expression", types[!gene]), anyNA(types))) {
        failFile(path, "a feature's type is truncated or missing.")
    }
    if (!any(gene)) {
        failFile(path, "it has no genes, only ", listSome(unique(types)), ".")
    }
    noteLeftOut("features that are not genes", unique(types[!gene]))
    gene
}

# The chosen columns of a base matrix, or rows if `transposed`, without names.
denseToSparse <- function(x, cells, transposed = FALSE, n_threads = 1) {
    cpp_sparse_from_dense(x, cells, transposed, n_threads)
}

# show(gene, cell) gives a value as the file has it.
checkFinite <- function(x, path, show = function(gene, cell) x[gene, cell]) {
    at <- if (is.finite(sum(x@x))) NA else match(FALSE, is.finite(x@x))
    if (is.na(at)) return(x)
    gene <- x@i[at] + 1
    cell <- findInterval(at - 1, x@p)
    failFile(
        path, "gene ", listSome(nameOr(rownames(x), gene)), " in cell ",
        listSome(nameOr(colnames(x), cell)), " is ",
        listSome(show(gene, cell)), ", not a finite number. Correct or ",
        "remove it."
    )
}
