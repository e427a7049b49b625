# How the ranks of a source's genes follow numbers for each cell.

# Peaks are sought among this many stretches of equally many cells.
N_STRETCHES <- 10

# The survey of all cells. It keeps the `blocks` of data in memory, and counts
# the `entries` of each gene on disk.
surveyGenes <- function(source, resources) {
    parts <- overBlocks(source, surveyGeneBlock, resources)
    c(mergeSurveys(parts), list(
        blocks = lapply(parts, `[[`, "block"),
        entries = Reduce(`+`, lapply(parts, `[[`, "entries"), 0)
    ))
}

surveyGeneBlock <- function(cells, source, n_threads) {
    part <- readAllGenes(cells, source, n_threads)
    if (source$on_disk) {
        part$entries <- tabulate(part$block$x@i + 1L, source$dim[1])
        part$block <- NULL
    }
    part
}

# The matrices `rho`, `peak` and `peak_at`, of genes by columns of `along`, in
# which NA leaves a cell out. `values` is from asModelSaw(). Of data on disk,
# about `budget` values are held at a time.
followGenes <- function(values, along, resources, budget = 4e7) {
    source <- values$source
    survey <- surveyGenes(source, resources)
    ranks <- centredRanks(along)
    stretches <- apply(ranks, 2, cutIntoStretches)
    follow <- function(blocks) {
        cpp_follow_genes(
            blocks, nrow(blocks[[1]]$x), divisorsOf(values, survey$total),
            ranks, replace(stretches, is.na(stretches), 0L),
            resources$n_threads
        )
    }
    found <- if (source$on_disk) {
        overGeneBands(source, survey$entries, budget, follow, resources)
    } else {
        follow(survey$blocks)
    }
    field <- function(i) found[seq(i, nrow(found), by = 3), , drop = FALSE]
    peak_at <- field(3)
    for (axis in seq_len(ncol(along))) {
        middles <- tapply(along[, axis], stretches[, axis], stats::median)
        peak_at[axis, ] <- middles[peak_at[axis, ] + 1]
    }
    rho <- field(1) / sqrt(colSums(ranks^2, na.rm = TRUE))
    lapply(list(rho = rho, peak = field(2), peak_at = peak_at), function(x) {
        t(replace(x, !is.finite(x), NA))
    })
}

# Numbered from 0. Tied cells stay together, and a few stages stay apart.
cutIntoStretches <- function(ranks) {
    if (data.table::uniqueN(ranks, na.rm = TRUE) > N_STRETCHES) {
        ranks <- floor(N_STRETCHES * (ranks / sum(!is.na(ranks)) + 0.5))
    }
    match(ranks, sort(unique(ranks))) - 1L
}

centredRanks <- function(along) {
    for (axis in seq_len(ncol(along))) {
        ranks <- data.table::frank(along[, axis], na.last = "keep")
        along[, axis] <- ranks - (sum(!is.na(ranks)) + 1) / 2
    }
    along
}

# Calls fun(blocks) with all cells for each band of genes, and binds the columns
# that it returns. One pass files the values by band, since a pass for each band
# would take time that grows with the square of the data.
overGeneBands <- function(source, entries, budget, fun, resources) {
    bands <- unname(split(seq_along(entries), cumsum(entries) %/% budget))
    checkTemporarySpace(12 * sum(entries) + 8 * source$dim[2] * length(bands))
    folder <- withr::local_tempdir()
    pathOf <- function(band, cells) {
        file.path(folder, paste(band, cells[1], sep = "-"))
    }
    streamBlocks(source, cutIntoBands, function(cut, cells) {
        Map(saveRDS, cut, pathOf(seq_along(bands), cells), compress = FALSE)
    }, resources, bands)
    ranges <- blockRanges(source, resources$block_size)
    do.call(cbind, lapply(seq_along(bands), function(band) {
        fun(lapply(ranges, function(cells) readRDS(pathOf(band, cells))))
    }))
}

# A block of these cells for each band of genes.
cutIntoBands <- function(cells, source, bands, n_threads) {
    by_gene <- Matrix::t(compactBlock(source$read(cells))$x)
    lapply(bands, function(genes) {
        band <- compactBlock(list(x = by_gene, cells = genes))$x
        list(x = Matrix::t(band), cells = seq_along(cells))
    })
}

checkTemporarySpace <- function(bytes) {
    free <- ps::ps_disk_usage(tempdir())$available
    if (bytes > free) {
        fail(
            "Ranking these data needs ", gigabytes(bytes), " of temporary ",
            "files, and ", tempdir(), " has room for ", gigabytes(free),
            ". Start R with TMPDIR set to a folder on a larger disk."
        )
    }
}
