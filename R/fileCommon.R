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
        said <- conditionMessage(problem)
        if (grepl("^HDF5|filters", said)) explainHdf5(path, said)
        failFile(path, "it is truncated or damaged (", said, ").")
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

# The genes' `names`, and in `rows` where each of `n` features goes, counted
# from 0, or -1 if it is no gene. `features` may have symbols, ids and types.
describeGenes <- function(features, n, use_ids, path) {
    ids <- features$ids
    names <- features$symbols
    if (is.null(names)) names <- ids
    types <- features$types
    if (!is.null(types) && !any(hasGeneType(types))) {
        failFile(path, "it has no genes, only ", listSome(unique(types)), ".")
    }
    gene <- findGeneRows(n, names, types, TAG_NAMES)
    noteOtherFeatures(gene, names, types)
    names <- names[gene]
    if (!is.null(ids)) {
        ids <- ids[gene]
        names <- ifelse(isName(ids) & (use_ids | !isName(names)), ids, names)
        repeated <- which(names %in% repeats(names) & names != ids)
        names[repeated] <- paste(names[repeated], ids[repeated], sep = "_")
    }
    list(names = names, rows = ifelse(gene, cumsum(gene) - 1L, -1L))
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
