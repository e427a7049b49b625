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
    joinVariables(batches, nrow(batches))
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
    found <- tallyMarkers(values, groups, strata, resources, budget)
    columns <- found[[1]]
    if (any(across)) {
        message(
            "Compared across batches, since they share too few with other ",
            "groups: ", listSome(levels(groups)[across]), "."
        )
        rows <- rep(across, each = length(genes))
        columns <- Map(function(own, other) {
            replace(own, rows, other[rows])
        }, columns, found$across)
    }
    columns$gene <- genes[columns$gene]
    group <- gl(nlevels(groups), length(genes), labels = levels(groups))
    rank <- rep(seq_along(genes), nlevels(groups))
    list2DF(c(list(group = group), columns, list(rank = rank)))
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

# The Markers of src/statistics/markers.h, for each way to divide the cells.
tallyMarkers <- function(values, groups, strata, resources, budget) {
    folder <- withr::local_tempdir()
    group <- replace(as.integer(groups), is.na(groups), nlevels(groups) + 1L)
    tallies <- Map(function(batch, name) {
        cpp_start_markers(
            values$source$dim[1], nlevels(groups), group, batch,
            values$log_base, budget, enc2native(file.path(folder, name)),
            resources$n_threads
        )
    }, strata, names(strata))
    streamBlocks(values$source, readAllGenes, function(part, cells) {
        lapply(
            tallies, cpp_add_markers, list(part$block),
            divisorsOf(values, part$total), resources$n_threads
        )
    }, resources)
    lapply(
        tallies, cpp_finish_markers, MARKERS$pseudo_count, resources$n_threads
    )
}
