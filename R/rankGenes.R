#' Rank genes by their correlation with the map, or along a trajectory
#'
#' Computes the Spearman correlation of every gene with every dimension of the
#' map, or with any numbers for each cell, such as pseudo-time. Ties get their
#' mean rank, as in `cor(method = "spearman")`. Where cells lie on an arch or a
#' tree, the map's axes miss the genes that change along it: use `along`.
#'
#' Values are ranked as the model saw them, so that sequencing depth does not
#' pass for biology. Counts, and logs of raw counts, are ranked by their share
#' of their cell's total in `x`. Logs of normalised values are ranked as they
#' are, and so is any `x` for a model that took its values as they were.
#'
#' Sparse data stay sparse. Data on disk are read twice, in about a gigabyte of
#' memory, and take 12 bytes in [tempdir()] for each value that is not zero.
#'
#' @param fit A fit from [vasc()].
#' @param x The fit's cells, or some of them by name, in any form that [vasc()]
#'   takes. The genes need not be those of the fit. To measure depth there must
#'   be at least half as many.
#' @param along `NULL` for the map's dimensions. Or a numeric or logical vector
#'   or an ordered factor with a value for each cell; or a matrix or data frame
#'   with a column of these for each ranking, such as `fit$latent` or each
#'   lineage's pseudo-time. `NA` leaves a cell out of that ranking. Named values
#'   are matched by name, and may be for only some cells, such as one branch.
#' @param normalise Flag: `FALSE` ranks the values of `x` as they are given.
#' @inheritParams predict.vasc
#'
#' @return A data frame with a row for each gene, in the order of `x`: `gene`
#'   (its name or position), the correlations `rho_VASC1`, ..., their ranks by
#'   absolute value `rank_VASC1`, ..., and `best_rank`, the lowest of these.
#'   With `along`, the columns take its columns' names, or are `rho_along` and
#'   `rank_along` for a vector. A constant gene has the correlation `NA` and
#'   ranks last.
#' @seealso [plotRanking()]
#' @examples
#' sim <- simulateCells(seed = 1)
#' fit <- vasc(sim$counts, seed = 1)
#' ranking <- rankGenes(fit, sim$counts)
#' head(ranking[order(ranking$best_rank), ])
#'
#' # From the first type toward the second, leaving the third out.
#' path <- ordered(sim$cells$label, c("type1", "type2"))
#' plotRanking(rankGenes(fit, sim$counts, along = path))
#' @export
rankGenes <- function(fit, x, transposed = FALSE, n_threads = NULL,
                      BPPARAM = NULL, block_size = NULL, along = NULL,
                      normalise = TRUE, logged = NA, ...) {
    fit <- openFit(fit)
    checkFlag(normalise)
    checkFlag(logged, na = TRUE)
    resources <- newResources(n_threads, BPPARAM, block_size)
    source <- modelSource(
        fit$model, x, transposed, ..., n_threads = resources$n_threads
    )
    rows <- rowsOfFit(fit, source)
    along <- if (is.null(along)) {
        fit$embedding[rows, , drop = FALSE]
    } else {
        asAxes(alongForCells(along, fit, rows))
    }
    values <- list(source = source, survey = surveyGenes(source, resources))
    if (normalise) values <- asModelSaw(values, fit$model, logged, resources)
    rho <- correlateGenes(values, along, resources)
    rankingTable(rho, source$genes, colnames(along))
}

# For each of the source's cells, its position among the fit's.
rowsOfFit <- function(fit, source) {
    if (source$dim[2] == 0) fail("`x` has no cells.")
    cells <- rownames(fit$embedding)
    n_cells <- nrow(fit$embedding)
    by_name <- !is.null(cells) && !is.null(source$cells)
    fits <- if (by_name) {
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

# `along` with a value or row for each of the fit's cells at `rows`.
alongForCells <- function(along, fit, rows) {
    cells <- rownames(fit$embedding)
    named <- if (!is.null(cells)) namesOfValues(along, cells)
    if (!is.null(named) && !identical(named, cells)) {
        # Names may be of only some cells, but not of strangers too.
        known <- cells[rows] %in% named | !all(named %in% cells)
        if (!any(known)) fail("`along` names none of the cells of `x`.")
        along <- matchCells(along, cells[rows][known], sum(known), "along")
        return(takeCells(along, replace(cumsum(known), !known, NA)))
    }
    if (is.null(named) && NROW(along) == length(rows)) {
        if (length(rows) < nrow(fit$embedding)) {
            return(matchCells(along, NULL, length(rows), "along"))
        }
        checkThat(!is.unsorted(rows), "along", paste(
            "named by cell, since `x` and the fit have their cells in",
            "different orders"
        ))
    }
    takeCells(matchFitCells(along, fit, "along"), rows)
}

takeCells <- function(values, at) {
    if (length(dim(values)) == 2) values[at, , drop = FALSE] else values[at]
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

# Adds each cell's total as its divisor, unless depth is gone or was never taken
# out for the model.
asModelSaw <- function(values, model, logged, resources) {
    scale <- modelScale(model)
    if (!scale$logged && !scalesByDepth(model)) return(values)
    if (decideNewLogged(scale, logged, values$source, values$survey)$logged) {
        counts <- countsBehindLogs(values$source)
        if (is.null(counts)) return(values)
        values <- list(source = counts, survey = surveyGenes(counts, resources))
    }
    checkDepthIsKnown(model, values$source)
    total <- values$survey$total
    c(values, list(divisors = replace(total, total == 0, 1)))
}

# A source of the whole counts that these values are the logs of, or NULL.
countsBehindLogs <- function(source) {
    logs <- sampleCells(source)@x
    base <- Find(function(base) {
        # Large numbers always look whole, so a count of 1 must be among them.
        whole <- round(base^logs)
        any(whole == 2) && all(abs(logs - log(whole, base)) < 1e-3)
    }, c(2, exp(1), 10))
    if (is.null(base)) return(NULL)
    replace(source, "read", list(unloggingReader(source$read, base)))
}

unloggingReader <- function(read, base) {
    force(read)
    force(base)
    function(cells) {
        block <- compactBlock(read(cells))
        block$x@x <- round(base^block$x@x) - 1
        block
    }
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

rankingTable <- function(rho, genes, axes) {
    places <- lapply(seq_along(axes), function(axis) {
        rank(-abs(rho[, axis]), na.last = TRUE, ties.method = "first")
    })
    colnames(rho) <- paste0("rho_", axes)
    data.frame(
        gene = nameOr(genes, seq_len(nrow(rho))),
        rho, stats::setNames(places, paste0("rank_", axes)),
        best_rank = do.call(pmin, places), row.names = NULL, check.names = FALSE
    )
}
