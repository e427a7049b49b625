#' Rank genes by their correlation with the map
#'
#' Computes the Spearman correlation of every gene with every dimension of the
#' map, with ties at their mean rank, as `cor(method = "spearman")` does. Values
#' are ranked as they are given, so pass normalised ones to leave depth out.
#' Sparse data stay sparse. Counts on disk are read once; other values may take
#' several passes, to stay within about a gigabyte.
#'
#' @param fit A fit from [vasc()].
#' @param x The fit's cells, or some of them by name, in any form that [vasc()]
#'   takes. The genes need not be those of the fit.
#' @inheritParams predict.vasc
#'
#' @return A data frame with a row for each gene, in the order of `x`: `gene`
#'   (its name or position), the correlations `rho_VASC1`, ..., their ranks by
#'   absolute value `rank_VASC1`, ..., and `best_rank`, the lowest of these. A
#'   constant gene has the correlation `NA` and ranks last.
#' @seealso [plotRanking()]
#' @examples
#' sim <- simulateCells(seed = 1)
#' ranking <- rankGenes(vasc(sim$counts, seed = 1), sim$counts)
#' head(ranking[order(ranking$best_rank), ])
#' @export
rankGenes <- function(fit, x, transposed = FALSE, n_threads = NULL,
                      BPPARAM = NULL, block_size = NULL, ...) {
    checkFit(fit)
    resources <- newResources(n_threads, BPPARAM, block_size)
    source <- asSource(x, transposed, ...)
    map <- coordinatesOf(fit$embedding, source)
    ranks <- do.call(rbind, lapply(seq_len(ncol(map)), function(axis) {
        rank(map[, axis]) - (nrow(map) + 1) / 2
    }))
    rho <- t(correlateGenes(source, ranks, resources) / sqrt(rowSums(ranks^2)))
    rho[!is.finite(rho)] <- NA
    places <- lapply(seq_len(ncol(rho)), function(axis) {
        rank(-abs(rho[, axis]), na.last = TRUE, ties.method = "first")
    })
    colnames(rho) <- paste0("rho_", colnames(map))
    data.frame(
        gene = nameOr(source$genes, seq_len(nrow(rho))),
        rho, stats::setNames(places, paste0("rank_", colnames(map))),
        best_rank = do.call(pmin, places), row.names = NULL
    )
}

# The places of the source's cells on a map.
coordinatesOf <- function(map, source) {
    known <- rownames(map)
    by_name <- !is.null(known) && !is.null(source$cells)
    if (!by_name || identical(known, unname(source$cells))) {
        if (source$dim[2] == nrow(map)) return(map)
    } else if (all(source$cells %in% known) && !anyDuplicated(known)) {
        return(map[match(source$cells, known), , drop = FALSE])
    }
    fail(
        "`x` must hold the fit's ", withCommas(nrow(map)),
        " cells, or some of them by unique names. It has ",
        withCommas(source$dim[2]),
        if (by_name) paste0(", such as ", listSome(source$cells, 2)), ".",
        if (source$dim[1] == nrow(map)) TURN_HINT
    )
}

# Each pass tallies as many of the remaining genes as `budget` numbers allow.
correlateGenes <- function(source, ranks, resources, budget = 4e7) {
    if (!source$on_disk) resources$BPPARAM <- NULL
    found <- list()
    first <- 0
    while (first < source$dim[1]) {
        pass <- tallyGenes(source, ranks, first, resources, budget)
        found <- c(found, list(cpp_correlate(
            pass$tally, first, pass$end, source$dim[2], resources$n_threads
        )))
        first <- pass$end
    }
    do.call(cbind, found)
}

tallyGenes <- function(source, ranks, first, resources, budget) {
    end <- source$dim[1]
    merge <- function(tallies) {
        cpp_merge_tallies(tallies, first, end, resources$n_threads)
    }
    ranges <- blockRanges(source, resources$block_size)
    blocks <- lapply(ranges, function(cells) {
        list(cells = cells, ranks = ranks[, cells, drop = FALSE])
    })
    param <- resources$BPPARAM
    at_once <- if (is.null(param)) 1 else 8 * BiocParallel::bpnworkers(param)
    tallies <- list()
    for (round in split(blocks, ceiling(seq_along(blocks) / at_once))) {
        tallies <- c(tallies, runEach(
            round, tallyBlock, resources, source = source, genes = c(first, end)
        ))
        if (sum(lengths(tallies)) <= budget) next
        tally <- merge(tallies)
        kept <- floor(budget / 2 / nrow(tally))
        if (ncol(tally) > kept) end <- max(first + 1, tally[1, kept + 1])
        tallies <- list(tally[, tally[1, ] < end, drop = FALSE])
    }
    list(tally = merge(tallies), end = end)
}

tallyBlock <- function(block, source, genes, n_threads) {
    n_rows <- source$dim[1]
    reading <- newReading(seq_len(n_rows) - 1L)
    part <- readChecked(block$cells, source, reading, n_threads)
    cpp_tally(
        list(part$block), n_rows, genes[1], genes[2], block$ranks, n_threads
    )
}
