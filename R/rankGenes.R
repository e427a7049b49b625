#' Rank genes by the map, along a trajectory, or as markers of groups
#'
#' By default, computes the Spearman correlation of every gene with every
#' dimension of the map. Ties get their mean rank, as in
#' `cor(method = "spearman")`. `along` follows any numbers for each cell
#' instead, such as a pseudo-time, and `by` finds each group's markers.
#'
#' Values are ranked as the model saw them, so that sequencing depth does not
#' pass for biology. Counts, and logs of raw counts, are ranked by their share
#' of their cell's total in `x`. Logs of normalised values are ranked as they
#' are, and so is any `x` for a model that took its values as they were.
#'
#' @section Along a trajectory:
#' A correlation misses a gene that rises and falls again, so `along` also
#' looks for peaks. It cuts the cells into tenths, or into their stages if there
#' are at most ten, and takes the gene's mean rank in each. The peak is the most
#' that one of these lies above the lowest on both of its sides, in standard
#' deviations of the gene's ranks. It is 0 for a gene that only rises or falls.
#'
#' Data on disk are read twice, in about a gigabyte of memory, and take 12 bytes
#' in [tempdir()] for each value that is not zero.
#'
#' @section Markers:
#' Each group is compared with all other cells. Where the fit has batches, the
#' AUROC and the two means are taken over the pairs of cells that share a batch,
#' so that a batch's genes do not pass for markers. A group that has its batches
#' almost to itself is compared across batches, with a message.
#'
#' There is no p-value: groups that were found in these data differ in them by
#' construction. To test between conditions, use [compareConditions()].
#'
#' Data on disk are read once. If the batches that have been begun and not yet
#' finished hold over 60 million values, these take about 5 bytes each in
#' [tempdir()].
#'
#' @param fit A fit from [vasc()].
#' @param x The fit's cells, or some of them by name, in any form that [vasc()]
#'   takes. The genes need not be those of the fit. To measure depth there must
#'   be at least half as many.
#' @param along `NULL` for the map's dimensions. Or a numeric or logical vector
#'   or an ordered factor with a value for each cell; or a matrix or data frame
#'   with a column of these for each ranking, such as `fit$latent` or each
#'   lineage's pseudo-time; or names of columns of `x`, or of the object that
#'   [getVASC()] took the fit from. `NA` leaves a cell out of that ranking.
#'   Named values are matched by name, and may be for only some cells, such as
#'   one branch.
#' @param by `NULL`, or each cell's group, as from [findGroups()]: a vector, a
#'   factor or a column's name, matched as `along` is. `NA` leaves a cell out,
#'   so two groups can be compared alone.
#' @param normalise Flag: `FALSE` ranks the values of `x` as they are given.
#' @inheritParams predict.vasc
#'
#' @return A data frame with a row for each gene, in the order of `x`: `gene`
#'   (its name or position), the correlations `rho_VASC1`, ..., their ranks by
#'   absolute value `rank_VASC1`, ..., and `best_rank`, the gene's lowest rank.
#'   A constant gene has the correlation `NA` and ranks last.
#'
#'   With `along`, the columns take its columns' names, or are `rho_along` and
#'   `rank_along` for a vector. After `best_rank` come `peak_along`, the value
#'   of `along` at which it lies, `peak_at_along`, and `peak_rank_along`; the
#'   last two are `NA` without a peak. `best_rank` counts both kinds of rank, so
#'   sort by it to see steady and passing genes together.
#'
#'   With `by`, a row for each `group` and `gene`, the best markers first:
#' * `auroc`: the chance that a cell of the group has a higher value than
#'   another cell, ties counting half.
#' * `log2_fold_change`: of the group's mean over the others' mean. Logs are
#'   undone first, and one count per million is added to both.
#' * `detected`, `detected_others`: the shares of the group's cells, and of all
#'   others, in which the gene is above zero.
#' * `rank`: by `auroc`, within the group.
#' @seealso [plotRanking()]
#' @examples
#' sim <- simulateCells(seed = 1)
#' fit <- vasc(sim$counts, seed = 1)
#' ranking <- rankGenes(fit, sim$counts)
#' head(ranking[order(ranking$best_rank), ])
#'
#' # From the first type through the second to the third.
#' plotRanking(rankGenes(fit, sim$counts, along = ordered(sim$cells$label)))
#'
#' markers <- rankGenes(fit, sim$counts, by = sim$cells$label)
#' markers[markers$rank <= 2, ]
#' @export
rankGenes <- function(fit, x, transposed = FALSE, n_threads = NULL,
                      BPPARAM = NULL, block_size = NULL, along = NULL,
                      normalise = TRUE, logged = NA, ..., by = NULL) {
    fit <- openFit(fit)
    checkFlag(normalise)
    checkFlag(logged, na = TRUE)
    checkThat(is.null(along) || is.null(by), "by", "NULL if `along` is given")
    resources <- newResources(n_threads, BPPARAM, block_size)
    source <- modelSource(
        fit$model, x, transposed, ..., n_threads = resources$n_threads
    )
    rows <- rowsOfFit(fit, source)
    values <- asModelSaw(source, fit$model, normalise, logged)
    if (!is.null(by)) {
        groups <- asMarkerGroups(matchDataCells(by, fit, x, source, "by"))
        batch <- batchOfCells(fit$model)[rows]
        return(findMarkers(values, groups, batch, resources))
    }
    axes <- if (is.null(along)) {
        fit$embedding[rows, , drop = FALSE]
    } else {
        asAxes(matchDataCells(along, fit, x, source, "along"))
    }
    trends <- followGenes(values, axes, resources)
    rankingTable(trends, source$genes, colnames(axes), !is.null(along))
}

# For each of the source's cells, its position among the fit's.
rowsOfFit <- function(fit, source) {
    if (source$dim[2] == 0) fail("`x` has no cells.")
    cells <- rownames(fit$embedding)
    n_cells <- nrow(fit$embedding)
    by_name <- !is.null(cells) && !is.null(source$cells)
    if (!by_name && isSubset(fit, source$dim[2])) return(objectCells(fit))
    fits <- if (by_name) {
        identical(source$cells, cells) || all(source$cells %in% cells) ||
            all(make.names(source$cells) %in% make.names(cells))
    } else {
        source$dim[2] == n_cells
    }
    if (!fits) {
        fail(
            "`x` must hold the fit's ", withCommas(n_cells),
            " cells, or some of them by name. It has ",
            withCommas(source$dim[2]), if (by_name) {
                paste(", such as", listSome(setdiff(source$cells, cells), 2))
            }, ".", if (source$dim[1] == n_cells) TURN_HINT
        )
    }
    if (!by_name) checkCellOrder(fit, "x")
    rows <- stats::setNames(seq_len(n_cells), cells)
    unname(matchCells(rows, source$cells, source$dim[2], "x"))
}

# A value or row for each cell of `x`, which holds some of the fit's cells.
# `given` may name columns of `x`, or else of the fit's object.
matchDataCells <- function(given, fit, x, source, argument) {
    if (namesColumns(given, x, source) && !hasOnlyInObject(given, fit, x)) {
        return(columnValues(cellColumns(given, x, source, argument)))
    }
    alongForCells(given, fit, rowsOfFit(fit, source), argument)
}

hasOnlyInObject <- function(names, fit, x) {
    namesObjectColumns(names, fit) &&
        !(isContainer(x) && all(names %in% colnames(cellTable(x))))
}

# `along` with a value or row for each of the fit's cells at `rows`.
alongForCells <- function(along, fit, rows, argument = "along") {
    cells <- rownames(fit$embedding)
    named <- if (!is.null(cells)) namesOfValues(along, cells)
    if (!is.null(named) && !identical(named, cells)) {
        # Names may be of only some cells, but not of strangers too.
        known <- cells[rows] %in% named | !all(named %in% cells)
        if (!any(known)) {
            fail("`", argument, "` names none of the cells of `x`.")
        }
        along <- matchCells(along, cells[rows][known], sum(known), argument)
        return(takeCells(along, replace(cumsum(known), !known, NA)))
    }
    if (is.null(named) && NROW(along) == length(rows)) {
        if (length(rows) < nrow(fit$embedding)) {
            return(matchCells(along, NULL, length(rows), argument))
        }
        checkThat(!is.unsorted(rows), argument, paste(
            "named by cell, since `x` and the fit have their cells in",
            "different orders"
        ))
    }
    takeCells(matchFitCells(along, fit, argument), rows)
}

# A matrix of numbers with a named column for each ranking.
asAxes <- function(along) {
    columns <- if (is.data.frame(along)) {
        as.list(along)
    } else if (is.matrix(along)) {
        apply(along, 2, unname, simplify = FALSE)
    } else {
        list(along)
    }
    checkThat(length(columns) > 0, "along", "one or more columns")
    axes <- do.call(cbind, lapply(columns, asAxis))
    numbered <- paste0("along", if (ncol(axes) > 1) seq_len(ncol(axes)))
    given <- rlang::names2(columns)
    colnames(axes) <- make.unique(ifelse(nzchar(given), given, numbered))
    axes
}

asAxis <- function(values) {
    checkThat(
        (is.numeric(values) || is.logical(values) || is.ordered(values)) &&
            NCOL(values) == 1,
        "along", "numbers, TRUE and FALSE, or an ordered factor"
    )
    values <- as.numeric(values)
    checkThat(
        !any(is.infinite(values)), "along",
        "finite; set it to NA for the cells that a trajectory does not reach"
    )
    known <- values[!is.na(values)]
    checkThat(
        any(known != known[1]), "along",
        "different in some of the cells, in each of its columns"
    )
    values
}

# The `source` to rank, whether its values are ranked `by_depth`, and the
# `log_base` that they are in, or 0. A few cells decide, to spare a pass.
asModelSaw <- function(source, model, normalise, logged) {
    scale <- modelScale(model)
    values <- list(source = source, by_depth = FALSE, log_base = 0)
    survey <- readAllGenes(spreadSample(source$dim[2], UNIT_SAMPLE), source, 1)
    normalise <- normalise && (scale$logged || scalesByDepth(model))
    if (!normalise && is.na(logged)) {
        # Ranks do not depend on the answer, so a doubt is no error here.
        logged <- !isFALSE(shownLogged(source, survey)) &&
            !isFALSE(source$logged)
    }
    if (decideNewLogged(scale, logged, source, survey)$logged) {
        counts <- if (normalise) countsBehindLogs(source)
        if (is.null(counts)) {
            return(replace(values, "log_base", findLogBase(source)))
        }
        values$source <- counts
    }
    if (normalise) checkDepthIsKnown(model, source)
    replace(values, "by_depth", normalise)
}

divisorsOf <- function(values, totals) {
    replace(totals, !values$by_depth | totals == 0, 1)
}

checkDepthIsKnown <- function(model, source) {
    n_genes <- sum(modelledRows(model))
    if (source$dim[1] < n_genes / 2) {
        fail(
            "`x` has ", withCommas(source$dim[1]), " genes and the model ",
            withCommas(n_genes), ": too few to measure each cell's depth. ",
            "Pass all genes and take rows of the result, or pass normalised ",
            "values with `normalise = FALSE`."
        )
    }
}

rankingTable <- function(trends, genes, axes, with_peaks) {
    columns <- function(prefix, x) {
        stats::setNames(as.data.frame(x), paste0(prefix, axes))
    }
    placesOf <- function(x, na) {
        x[] <- apply(-x, 2, rank, na.last = na, ties.method = "first")
        `storage.mode<-`(x, "integer")
    }
    places <- columns("rank_", placesOf(abs(trends$rho), TRUE))
    table <- data.frame(
        gene = nameOr(genes, seq_len(nrow(places))),
        columns("rho_", trends$rho), places,
        best_rank = do.call(pmin, unname(places)),
        row.names = NULL, check.names = FALSE
    )
    if (!with_peaks) return(table)
    peaks <- replace(trends$peak, trends$peak == 0, NA)
    places <- columns("peak_rank_", placesOf(peaks, "keep"))
    table$best_rank <- do.call(
        pmin, c(list(table$best_rank), unname(places), na.rm = TRUE)
    )
    cbind(
        table, columns("peak_", trends$peak),
        columns("peak_at_", trends$peak_at), places
    )
}
