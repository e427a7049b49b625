#' Plot genes along a trajectory
#'
#' Draws each gene against a pseudo-time, or any other order of the cells, with
#' a dot for each cell and a smooth line. Each gene has a panel and a vertical
#' axis of its own.
#'
#' Values are the observed ones, on the log scale of [predict.vasc()]. The line
#' is a smoothing spline through all the cells of a branch. Of more than 20,000
#' cells, that many are drawn.
#'
#' @param fit A fit from [vasc()].
#' @param x The fit's cells, or some of them by name, in any form that [vasc()]
#'   takes, with genes in rows.
#' @param genes Up to 100 genes of `x`: names, positions or a logical vector.
#' @param along Each cell's time, as from [inferTime()], in any form that
#'   [rankGenes()] takes. `NA` leaves a cell out. Several columns are drawn as
#'   branches, which may share their early cells.
#' @param by `NULL`, or each cell's branch: a vector, a factor or a column's
#'   name. Each of up to 20 branches gets a colour and a line. Cells with `NA`
#'   are grey, and belong to no line.
#' @param df A number from 2 to 50: the line's degrees of freedom. More follows
#'   sharper changes. It is lowered to a tenth of a branch's cells.
#' @inheritParams plotMap
#' @return A ggplot.
#' @seealso [inferTime()], [rankGenes()]
#' @examples
#' sim <- simulateCells(n_batches = 2, seed = 1)
#' fit <- vasc(sim$counts, batch = sim$cells$batch, seed = 1)
#' time <- inferTime(fit, root = 1)
#' ranking <- rankGenes(fit, sim$counts, along = time)
#' top <- ranking$gene[order(ranking$best_rank)[1:4]]
#' plotTrend(fit, sim$counts, top, along = time)
#' plotTrend(fit, sim$counts, top, along = time, by = sim$cells$batch)
#' @export
plotTrend <- function(fit, x, genes, along, by = NULL, df = 8,
                      point_size = NULL, legend_title = NULL) {
    fit <- openFit(fit)
    checkNumber(df, 2, 50)
    if (!is.null(point_size)) checkNumber(point_size, 0, 100)
    if (!is.null(legend_title)) checkString(legend_title)
    source <- modelSource(fit$model, x)
    rows <- unique(locateGenes(genes, source$genes, source$dim[1], "genes"))
    checkThat(length(rows) %in% seq_len(100), "genes", "from 1 to 100 genes")
    title <- if (rlang::is_string(along)) along else "Time"
    along <- matchDataCells(along, fit, x, source, "along")
    if (!is.null(by)) by <- matchDataCells(by, fit, x, source, "by")
    cells <- trendCells(asAxes(along), by)
    values <- observedExpression(fit, x, rows)
    drawn <- spreadSample(nrow(cells), 20000)
    if (is.null(point_size)) {
        point_size <- pointSize(length(drawn), length(rows)) / 1.5
    }
    dots <- stackGenes(values, function(value) {
        data.frame(cells[drawn, -1], value = value[cells$cell[drawn]])
    })
    lines <- stackGenes(values, function(value) {
        trendLines(cells, value[cells$cell], df)
    })
    names <- as.character(nameOr(source$genes, rows))
    ggplot2::ggplot(dots, ggplot2::aes(.data$time, .data$value)) +
        trendLayers(lines, point_size, legend_title) +
        trendFrame(names, levels(along)) +
        ggplot2::labs(x = title, y = gsub(
            "\n", " ", valueTitle("observed", fit), fixed = TRUE
        ))
}

# A row for each cell in each branch, with the branches interleaved.
trendCells <- function(times, by, most = 20) {
    checkThat(
        is.null(by) || ncol(times) == 1, "by",
        "NULL if `along` has a column for each branch"
    )
    at <- which(!is.na(times), arr.ind = TRUE)
    at <- at[order(evenSpread(nrow(at), sqrt(2))), , drop = FALSE]
    branch <- if (is.null(by)) {
        factor(colnames(times), colnames(times))[at[, 2]]
    } else {
        droplevels(asCategory(by, "by")[at[, 1]])
    }
    checkThat(
        nlevels(branch) %in% seq_len(most), if (is.null(by)) "along" else "by",
        paste("from 1 to", most, "branches, not", withCommas(nlevels(branch)))
    )
    data.frame(cell = unname(at[, 1]), time = times[at], branch)
}

# Stacks a data frame for each gene. Genes are numbered, as names may repeat.
stackGenes <- function(values, describe) {
    parts <- lapply(seq_len(nrow(values)), function(i) describe(values[i, ]))
    data.table::setDF(data.table::rbindlist(parts, idcol = ".gene"))
}

trendLines <- function(cells, value, df) {
    members <- split(seq_len(nrow(cells)), cells$branch)
    data.table::rbindlist(lapply(members, function(own) {
        data.frame(
            smoothTrend(cells$time[own], value[own], df),
            branch = cells$branch[own[1]]
        )
    }))
}

# Cells are pooled in short steps of time first, so their number hardly matters.
smoothTrend <- function(time, value, df, n_steps = 200) {
    width <- diff(range(time)) / n_steps
    step <- if (width > 0) round((time - min(time)) / width) else 0 * time
    sums <- rowsum(cbind(1, step, time, value), step)
    means <- sums / sums[, 1]
    if (nrow(means) < 4) {
        return(data.frame(time = means[, 3], value = means[, 4]))
    }
    spline <- stats::smooth.spline(
        means[, 2], means[, 4], w = sums[, 1], tol = 0.1,
        df = min(df, nrow(means), max(2, length(time) / 10))
    )
    line <- stats::predict(spline, 0:n_steps)
    data.frame(
        time = min(time) + width * line$x,
        value = pmin(pmax(line$y, min(value)), max(value))
    )
}

trendLayers <- function(lines, size, title) {
    branch <- ggplot2::aes(colour = .data$branch, group = .data$branch)
    several <- nlevels(lines$branch) > 1
    list(
        ggplot2::geom_point(
            branch, size = size, shape = 16, stroke = 0, alpha = 0.4
        ),
        # A white edge sets a line off from the dots of its own colour.
        ggplot2::geom_path(branch, lines, colour = "white", linewidth = 1.6),
        ggplot2::geom_path(branch, lines, linewidth = 0.9),
        ggplot2::scale_colour_manual(
            name = title, values = PALETTE, na.value = GREY,
            breaks = levels(lines$branch),
            guide = if (several) "legend" else "none"
        )
    )
}

trendFrame <- function(genes, stages) {
    list(
        ggplot2::facet_wrap(".gene", scales = "free_y", labeller = function(p) {
            list(genes[p$.gene])
        }),
        if (!is.null(stages)) {
            ggplot2::scale_x_continuous(
                breaks = seq_along(stages), labels = stages
            )
        },
        paperTheme(),
        ggplot2::theme(strip.text = ggplot2::element_text(face = "italic"))
    )
}
