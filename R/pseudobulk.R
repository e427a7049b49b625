# Sums of counts by group and replicate, and edgeR's tests on them.

# The `sums`, genes by pools, and the `column` of each group and replicate for
# which `wanted` is TRUE.
poolCells <- function(source, groups, replicate, wanted, resources) {
    n_genes <- source$dim[1]
    checkMemory(
        16 * n_genes * sum(wanted), "Summing by sample and group",
        "Give fewer groups at a time, with NA for the other cells."
    )
    column <- array(ifelse(wanted, cumsum(wanted), NA), dim(wanted))
    pool <- column[cbind(as.integer(groups), as.integer(replicate))]
    sums <- matrix(0, n_genes, sum(wanted))
    streamBlocks(source, readCounts, function(block, cells) {
        block$cells <- block$cells[!is.na(pool[cells])]
        own <- stats::na.omit(pool[cells])
        used <- unique(own)
        sums[, used] <<- sums[, used] +
            cpp_pool_cells(list(block), n_genes, match(own, used), length(used))
        NULL
    }, resources)
    list(sums = sums, column = column)
}

readCounts <- function(cells, source, n_threads) {
    part <- readAllGenes(cells, source, n_threads)
    if (!part$whole) {
        fail(
            "The values are not counts: some are not whole numbers. The test ",
            "models the noise of counts, so pass the raw ones",
            howToChoose(source), ", not normalised, logged or corrected values."
        )
    }
    part$block
}

# The conditions that are `replicated` in this group, and the `table` of tests.
testGenes <- function(pools, group, study, genes) {
    column <- pools$column[group, ]
    usable <- !is.na(column)
    usable[usable] <- colSums(pools$sums[, column[usable], drop = FALSE]) > 0
    used <- comparable(study, usable)
    if (!any(used)) return(list())
    design <- designMatrix(study, used)
    counts <- pools$sums[, column[used], drop = FALSE]
    kept <- edgeR::filterByExpr(counts, design$matrix)
    counts <- counts[kept, , drop = FALSE]
    # Dispersions and size factors are estimated across genes.
    table <- if (sum(kept) > 1 && all(colSums(counts) > 0)) {
        counts <- edgeR::calcNormFactors(edgeR::DGEList(counts))
        found <- quasiLikelihoodTests(counts, design, trend = sum(kept) >= 20)
        data.frame(gene = genes[kept], found)
    }
    list(replicated = design$conditions, table = table)
}

# A table for each group. `sizes` is groups by replicates.
testShares <- function(sizes, study, min_cells) {
    tables <- stats::setNames(vector("list", nrow(sizes)), rownames(sizes))
    used <- comparable(study, colSums(sizes) > 0)
    sizes <- sizes[, used, drop = FALSE]
    kept <- rowSums(sizes) >= min_cells
    if (sum(kept) < 2) return(tables)
    cells <- unname(sizes[kept, ])
    # Zeros that the design fits exactly tell nothing of the dispersion, so if
    # every group has them, half a cell is added throughout.
    if (all(rowSums(cells == 0) > 0)) cells <- cells + 0.5
    cells <- edgeR::DGEList(cells, lib.size = colSums(sizes))
    found <- quasiLikelihoodTests(cells, designMatrix(study, used), FALSE)
    replace(tables, kept, split(found, seq_len(sum(kept))))
}

# A row for each of the counts' rows, for each condition in turn. `trend` says
# whether there are rows enough to fit the dispersion to the mean.
quasiLikelihoodTests <- function(counts, design, trend) {
    counts <- edgeR::estimateDisp(
        counts, design$matrix, trend.method = if (trend) "locfit" else "none"
    )
    # limma's robust prior needs three rows.
    fit <- edgeR::glmQLFit(
        counts, design$matrix, robust = nrow(counts) > 2,
        abundance.trend = trend
    )
    first <- ncol(design$matrix) - length(design$conditions)
    do.call(rbind, lapply(seq_along(design$conditions), function(i) {
        found <- edgeR::glmQLFTest(fit, coef = first + i)$table
        data.frame(
            log2_fold_change = found$logFC, p_value = found$PValue,
            condition = design$conditions[i]
        )
    }))
}
