# Passes over a source, a block of cells at a time.

# How a call may compute.
newResources <- function(n_threads, BPPARAM, block_size = NULL) {
    if (is.null(n_threads)) n_threads <- min(countCores(), MOST_DEFAULT_THREADS)
    checkCount(n_threads, max = LIMITS$threads)
    if (!is.null(block_size)) checkCount(block_size)
    if (!is.null(BPPARAM)) {
        needPackage("BiocParallel", "to use `BPPARAM`")
        checkThat(
            methods::is(BPPARAM, "BiocParallelParam"), "BPPARAM",
            "NULL or a BiocParallel parameter, such as SnowParam(2)"
        )
    }
    list(n_threads = n_threads, BPPARAM = BPPARAM, block_size = block_size)
}

# A step has no more pieces than this to share out.
MOST_DEFAULT_THREADS <- 8

# Calls fun(item, ..., n_threads) on each item, on the workers if there are any.
# A single item goes to one only if it is `remote`.
runEach <- function(items, fun, resources, ..., remote = FALSE) {
    param <- resources$BPPARAM
    if (is.null(param) || length(items) == 1 && !remote) {
        return(lapply(items, fun, ..., n_threads = resources$n_threads))
    }
    share <- max(1, resources$n_threads %/% BiocParallel::bpnworkers(param))
    tryCatch(
        BiocParallel::bplapply(
            items, fun, ..., n_threads = share, BPPARAM = param
        ),
        error = function(e) fail("A worker failed: ", conditionMessage(e))
    )
}

blockRanges <- function(source, block_size) {
    # Bounded in entries, since a block of a dense matrix is briefly dense.
    if (is.null(block_size)) {
        block_size <- min(1e4, ceiling(4e7 / source$dim[1]))
    }
    n <- source$dim[2]
    # One empty block gives results of the right shape.
    if (n == 0) return(list(integer()))
    lapply(seq(1, n, by = block_size), function(first) {
        seq.int(first, min(n, first + block_size - 1))
    })
}

# Calls fun(cells, source, ...) on consecutive runs of cells. Workers read their
# own blocks from disk; data in memory are left to threads.
# `keep(result, cells)` takes each result soon after it is made, and returns
# what is to be kept of it.
overBlocks <- function(source, fun, resources, ..., keep = NULL) {
    if (!source$on_disk) resources$BPPARAM <- NULL
    ranges <- blockRanges(source, resources$block_size)
    run <- function(ranges) {
        results <- runEach(ranges, fun, resources, source = source, ...)
        if (is.null(keep)) results else Map(keep, results, ranges)
    }
    if (!is.null(resources$BPPARAM)) return(run(ranges))
    lapply(ranges, function(cells) {
        freeBlocks(source, cells)
        run(list(cells))[[1]]
    })
}

MANY_CELLS <- 2e5

# R would let the blocks that it has read pile up to most of its heap, on top of
# what earlier passes left.
freeBlocks <- function(source, cells) {
    if (source$on_disk && source$dim[2] > MANY_CELLS) gc(full = cells[1] == 1)
}

collect <- function(parts, name, combine = c) {
    do.call(combine, lapply(parts, `[[`, name))
}

# What the engine makes of each row; the codes are those of src/core/input.h.
ROLES <- c(silent = -1L, unused = -2L, unknown = -3L)

# `role` holds, for each row, a gene of the model counted from 0, or a code.
newReading <- function(role, n_genes = sum(role >= 0), rule = UNIT_RULE) {
    list(
        role = role, n_genes = n_genes, logged = FALSE, log_base = 0, depth = 0,
        measured_share = 1, partial = logical(),
        molecule_quantile = rule$molecule_quantile
    )
}

# For values on this scale. Logs are undone where their base is known.
readingAt <- function(role, scale, n_genes = sum(role >= 0)) {
    base <- c(scale$log_base, 0)[1]
    reading <- newReading(role, n_genes, scale$rule)
    reading[c("logged", "log_base", "depth")] <- list(
        scale$logged && base == 0, base, scale$depth
    )
    reading
}

# Depth is measured without the `partial` rows, and made up for the `lost` share
# of a usual cell that lies in them and in absent ones.
withoutShare <- function(reading, partial, lost) {
    if (any(partial)) reading$partial <- partial
    replace(reading, "measured_share", max(1e-3, 1 - lost))
}

roleOf <- function(modelled, chosen = modelled) {
    role <- c(ROLES[["unused"]], ROLES[["silent"]])[chosen + 1L]
    role[modelled] <- seq_len(sum(modelled)) - 1L
    role
}

# Reads cells and checks their values. Returns the survey, with the block in it.
readChecked <- function(cells, source, reading, n_threads) {
    block <- source$read(cells)
    survey <- cpp_survey(list(block), reading, n_threads)
    bad <- which(survey$bad_row >= 0)[1]
    if (!is.na(bad)) {
        row <- survey$bad_row[bad] + 1
        failOnValue(block$x[row, block$cells[bad]], source, row, cells[bad])
    }
    survey$expressed <- survey$expressed > 0
    c(survey, list(block = block))
}

failOnValue <- function(value, source, row, cell) {
    where <- paste0(
        "Gene ", listSome(nameOr(source$genes, row)),
        " is ", format(value), " in ", nameCells(source, cell), ". "
    )
    if (is.finite(value) && value < 0) {
        fail(
            where, "Negative values look scaled (z-scores or scale.data). ",
            "Pass counts, TPM or log-normalised values instead",
            howToChoose(source), "."
        )
    }
    fail(where, "Values must be finite, below 1e30 and not NA.")
}

mergeSurveys <- function(parts) {
    list(
        total = collect(parts, "total"), chosen = collect(parts, "chosen"),
        fingerprint = collect(parts, "fingerprint"),
        expressed = Reduce(`|`, lapply(parts, `[[`, "expressed")),
        largest = collect(parts, "largest", max),
        whole = collect(parts, "whole", all)
    )
}

# `x` is the argument's name, and `rows` R code for the genes that count.
checkNoEmptyCells <- function(survey, source, x, rows) {
    empty <- which(survey$chosen == 0)
    if (length(empty) == 0) return(invisible())
    elsewhere <- any(survey$total[empty] > 0)
    fail(
        "There is no expression in ", nameCells(source, empty),
        if (elsewhere) " among the genes used", ". Remove them with ",
        codeToKeep(source, x, "> 0", if (elsewhere) rows)
    )
}
