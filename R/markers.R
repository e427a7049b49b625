# Each group's markers: effect sizes against the other cells of its batches.

MARKERS <- list(
    # Added to both means before their ratio is taken, as a share of a cell.
    pseudo_count = 1e-6,
    # A group with less of its information within batches is compared across.
    least_within = 0.1,
    # Bytes of cells that may wait in memory for the rest of their batch.
    budget = 2.5e8
)

asMarkerGroups <- function(by) {
    groups <- asCategory(by, "by")
    checkThat(
        nlevels(groups) > 1 && nlevels(groups) <= min(length(groups) / 2, 1e4),
        "by", paste(
            "two or more groups of cells, not", withCommas(nlevels(groups)),
            "distinct values. Numbers measured on each cell go in `along`"
        )
    )
    groups
}

# For each of the fit's cells, a number for its combination of batches.
batchOfCells <- function(model) {
    batches <- as.data.frame(fittedCells(model)$design$batches)
    data.table::frank(cbind(batches, all = 1L), ties.method = "dense")
}

# `values` is from asModelSaw().
findMarkers <- function(values, groups, batch, resources,
                        budget = MARKERS$budget) {
    genes <- nameOr(values$source$genes, seq_len(values$source$dim[1]))
    checkMemory(
        200 * length(genes) * nlevels(groups), "This table of markers",
        "Give fewer groups in `by`."
    )
    batch <- match(batch, unique(batch))
    across <- isConfounded(table(groups, batch))
    strata <- list(within = batch, across = rep(1L, length(batch)))
    strata <- strata[c(!all(across), any(across))]
    sums <- tallyMarkers(values, groups, strata, resources, budget)
    effects <- Map(markerEffects, sums, strata, list(groups))
    if (any(across)) {
        message(
            "Compared across batches, since they share too few with other ",
            "groups: ", listSome(levels(groups)[across]), "."
        )
    }
    data.table::setDF(data.table::rbindlist(Map(function(group, stratum) {
        rows <- lapply(effects[[stratum]], function(effect) effect[, group])
        best <- order(-rows$auroc, -rows$log2_fold_change)
        c(
            list(group = factor(levels(groups), levels(groups))[group]),
            lapply(c(list(gene = genes), rows), `[`, best),
            list(rank = seq_along(best))
        )
    }, seq_along(across), ifelse(across, "across", "within"))))
}

# `sizes` is groups by batches. A difference between m and n cells has the
# information m n / (m + n).
isConfounded <- function(sizes) {
    information <- function(own) {
        total <- rep(colSums(own), each = nrow(own))
        rowSums(own * (1 - own / pmax(total, 1)))
    }
    within <- information(sizes) / information(cbind(rowSums(sizes)))
    unname(within < MARKERS$least_within)
}

# The sums of src/statistics/markers.h for each way to divide the cells.
tallyMarkers <- function(values, groups, strata, resources, budget) {
    folder <- withr::local_tempdir()
    group <- replace(as.integer(groups), is.na(groups), nlevels(groups) + 1L)
    tallies <- Map(function(batch, name) {
        cpp_start_markers(
            values$source$dim[1], nlevels(groups), group, batch,
            values$log_base, budget, enc2native(file.path(folder, name))
        )
    }, strata, names(strata))
    found <- new.env()
    streamBlocks(values$source, readAllGenes, function(part, cells) {
        found$sums <- lapply(
            tallies, cpp_add_markers, list(part$block),
            divisorsOf(values, part$total), resources$n_threads
        )
        NULL
    }, resources)
    found$sums
}

# Matrices of genes by groups.
markerEffects <- function(sums, batch, groups) {
    sizes <- unclass(table(groups, batch)) + 0
    pairs <- c(sizes %*% colSums(sizes)) - rowSums(sizes^2)
    cells <- rowSums(sizes)
    per <- function(sum, n) sum / rep(n, each = nrow(sum))
    least <- MARKERS$pseudo_count * sum(sums$own) / sum(pairs)
    least <- max(least, .Machine$double.xmin, na.rm = TRUE)
    list(
        auroc = per(sums$wins, pairs),
        log2_fold_change = log2(per(sums$own, pairs) + least) -
            log2(per(sums$other, pairs) + least),
        detected = per(sums$detected, cells),
        detected_others = per(
            rowSums(sums$detected) - sums$detected, sum(cells) - cells
        )
    )
}
