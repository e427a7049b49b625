# Spearman correlations of a source's genes with numbers for each cell.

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
    n_genes <- source$dim[1]
    reading <- newReading(seq_len(n_genes) - 1L)
    part <- readChecked(cells, source, reading, n_threads)
    if (source$on_disk) {
        part$entries <- tabulate(part$block$x@i + 1L, n_genes)
        part$block <- NULL
    }
    part
}

# Genes by columns of `along`, where NA leaves a cell out of its column.
# `values` holds a `source`, its `survey` and any `divisors` of the cells'
# values. Of data on disk, about `budget` values are held at a time.
correlateGenes <- function(values, along, resources, budget = 4e7) {
    source <- values$source
    survey <- values$survey
    divisors <- values$divisors
    if (is.null(divisors)) divisors <- rep(1, source$dim[2])
    ranks <- centredRanks(along)
    correlate <- function(blocks) {
        cpp_correlate(
            blocks, nrow(blocks[[1]]$x), divisors, ranks, resources$n_threads
        )
    }
    found <- if (source$on_disk) {
        overGeneBands(source, survey$entries, budget, correlate, resources)
    } else {
        correlate(survey$blocks)
    }
    rho <- t(found / sqrt(colSums(ranks^2, na.rm = TRUE)))
    replace(rho, !is.finite(rho), NA)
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
    ranges <- blockRanges(source, resources$block_size)
    checkTemporarySpace(12 * sum(entries) + 8 * source$dim[2] * length(bands))
    folder <- withr::local_tempdir()
    paths <- outer(seq_along(bands), seq_along(ranges), function(band, block) {
        file.path(folder, paste(band, block, sep = "-"))
    })
    param <- resources$BPPARAM
    at_once <- if (is.null(param)) 1 else 4 * BiocParallel::bpnworkers(param)
    blocks <- seq_along(ranges)
    for (round in split(blocks, (blocks - 1) %/% at_once)) {
        cut <- runEach(ranges[round], cutIntoBands, resources, source, bands)
        Map(saveRDS, do.call(c, cut), paths[, round], compress = FALSE)
    }
    do.call(cbind, lapply(seq_along(bands), function(band) {
        fun(lapply(paths[band, ], readRDS))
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
