# Genes that are zero in a whole batch because it never measured them. A gene
# that a batch's cells lack by their biology is one of many that they have
# little of, down to none. Genes that were left out are all exactly zero.

# A zero is `sure` where so many molecules were expected, and a gene is `scarce`
# below this share of them. A batch left genes out if it has `least_genes` sure
# zeros, which hold `least_share` of its expected molecules and `excess` times
# as many as its scarce genes do.
UNMEASURED <- list(
    sure = 10, scarce = 0.1, least_genes = 10, least_share = 0.01, excess = 3
)

# Both are rows x batches, in molecules. Returns which were not measured.
findUnmeasured <- function(seen, expected) {
    sure <- expected >= UNMEASURED$sure
    gone <- sure & seen == 0
    scarce <- sure & !gone & seen < UNMEASURED$scarce * expected
    lost <- colSums(expected * gone)
    short <- which(
        colSums(gone) >= UNMEASURED$least_genes &
            lost > UNMEASURED$least_share * colSums(expected) &
            lost > UNMEASURED$excess * colSums(expected * scarce)
    )
    found <- array(FALSE, dim(seen))
    for (batch in short) {
        # Batches that lack the same genes pool their evidence for the rarer.
        own <- gone[, batch]
        alike <- short[colMeans(seen[own, short, drop = FALSE] > 0) < 0.5]
        pooled <- function(x) rowSums(x[, alike, drop = FALSE])
        # The odds that a gene was left out, times a zero's likelihood ratio.
        odds <- sum(own) / (sum(sure[, batch]) - sum(own) + 1)
        found[, batch] <- own |
            pooled(seen) == 0 & log(odds) + pooled(expected) > 0
    }
    found
}

# Rows x batches, for the training cells. Each batch is set against the others.
unmeasuredInBatches <- function(blocks, reading, batch, n_threads) {
    seen <- cpp_tally(blocks, reading, batch, max(batch), n_threads)
    all <- rowSums(seen)
    weight <- colSums(seen) / sum(all)
    # Minus the log of the chance that all of a gene falls in other batches.
    findUnmeasured(seen, outer(all, -log1p(-pmin(weight, 0.999)))) & all > 0
}

# What training needs to know of them: the `partial` rows, which some batch did
# not measure, and each cell's list of genes. NULL if there are none.
describeGeneLists <- function(blocks, reading, batch, n_threads) {
    if (length(unique(batch)) < 2) return(NULL)
    batch <- match(batch, unique(batch))
    absent <- unmeasuredInBatches(blocks, reading, batch, n_threads)
    partial <- rowSums(absent) > 0
    if (!any(partial)) return(NULL)
    if (sum(reading$role >= 0 & !partial) < LIMITS$min_genes) {
        fail(
            "The batches have no genes in common: each gene is zero in every ",
            "cell of some batch. Check that their genes were named alike."
        )
    }
    list(partial = which(partial), of_cell = batch, measured = !absent)
}

# The rows of new data that some of their batches did not measure, going by the
# model's `shares` of them. `batch` is NA for cells that are not to be judged.
unmeasuredInNew <- function(source, reading, shares, batch, n_threads) {
    groups <- unname(split(seq_along(batch), batch, drop = TRUE))
    resources <- newResources(n_threads, NULL)
    judge <- function(groups) {
        seen <- tallyCells(source, groups, reading, resources) * (shares > 0)
        found <- findUnmeasured(seen, proportions(shares) %o% colSums(seen))
        list(rows = rowSums(found) > 0, short = colSums(found) > 0)
    }
    if (length(groups) == 0 || !any(shares > 0)) return(integer())
    some <- lapply(groups, function(x) x[spreadSample(length(x), SHARE_SAMPLE)])
    short <- judge(some)$short
    # A rare type's markers may be zero in a sample, so all cells have a say.
    if (any(short)) which(judge(groups[short])$rows & shares > 0) else integer()
}

# Rows x groups, reading a block of their cells at a time.
tallyCells <- function(source, groups, reading, resources) {
    group <- valuesByCell(groups, source$dim[2], 0L)
    sums <- 0
    for (cells in inBlocks(which(group > 0), source, resources)) {
        part <- readChecked(cells, source, reading, resources$n_threads)
        sums <- sums + cpp_tally(
            list(part$block), reading, group[cells], length(groups),
            resources$n_threads
        )
    }
    sums
}

SHARE_SAMPLE <- 200

# The usual share of a cell's total in each row, among cells that measured it.
rowShares <- function(blocks, reading, lists, n_threads) {
    n <- length(collect(blocks, "cells"))
    if (is.null(lists)) {
        some <- spreadSample(n, SHARE_SAMPLE)
        blocks <- keepCells(blocks, seq_len(n) %in% some)
        sums <- cpp_tally(blocks, reading, rep(1L, length(some)), 1, n_threads)
        return(c(sums) / sum(sums))
    }
    sums <- cpp_tally(
        blocks, reading, lists$of_cell, ncol(lists$measured), n_threads
    )
    sizes <- colSums(sums[-lists$partial, , drop = FALSE])
    shares <- rowSums(sums) / pmax(c(lists$measured %*% sizes), 1)
    shares / sum(shares)
}
