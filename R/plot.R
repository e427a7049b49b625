#' Plot a fit's map
#'
#' Draws the cells coloured by a label, a number or genes, or draws new cells
#' over the training cells. Both axes have one scale.
#'
#' `colour_by` and `split_by` may name columns of `newdata`, of `data`, or of
#' the object that [getVASC()] took the fit from. A gene wins over a column of
#' the same name. The fit of a subset draws that subset's cells, unless it is
#' given values for all the cells that it was made from.
#'
#' @param x A fit from [vasc()].
#' @param colour_by Anything that [plotMap()] takes, or a character vector of
#'     gene names, which get a panel and a colour scale each. With `newdata` it
#'     describes the new cells, and may also be `"novelty"`.
#' @param data `NULL`, or the expression values of the cells that are coloured,
#'     in any form that [vasc()] takes. Only observed values need it. Cells are
#'     matched by name.
#' @param values A string: what to show of a gene. `"observed"` is its value in
#'     `data` (or else in `newdata`) and `"expression"` its denoised value, both
#'     on the log scale of [predict.vasc()]. `"dropout"` is its dropout
#'     probability. The default is `"observed"` if `data` is given and
#'     `"expression"` if not.
#' @param newdata `NULL`, or new cells in any form that [predict.vasc()] takes.
#'     They are drawn over the training cells, which turn grey.
#' @param legend_title A string, or `NULL` for the default, which names the
#'     kind of value when genes or novelty are shown.
#' @param predict_args A named list of further arguments to [predict.vasc()].
#' @param split_by `NULL`, or a vector with the group of each cell that is
#'     coloured, such as its condition, or a column's name. Each group gets a
#'     panel.
#' @param batch,covariates Those of `newdata`, as [predict.vasc()] takes them.
#' @param ... Further arguments to [plotMap()], such as `dims`, `point_size`,
#'     `show_labels` and `shared_scale`.
#' @return A ggplot.
#' @seealso [plotSurface()], [plotHistory()]
#' @examples
#' sim <- simulateCells()
#' fit <- vasc(sim$counts[, 1:250])
#' plot(fit, colour_by = sim$cells$label[1:250])
#' plot(fit, colour_by = c("gene1", "gene2"), data = sim$counts[, 1:250])
#' plot(fit, colour_by = "gene1", split_by = sim$cells$label[1:250])
#' plot(fit, colour_by = "novelty", newdata = sim$counts[, 251:300])
#' @export
plot.vasc <- function(x, colour_by = NULL, data = NULL,
                      values = c("observed", "expression", "dropout"),
                      newdata = NULL, legend_title = NULL,
                      predict_args = list(), split_by = NULL, ...,
                      batch = NULL, covariates = NULL) {
    x <- openFit(x, "x")
    if (missing(values) && is.null(data)) values <- "expression"
    values <- rlang::arg_match(values)
    told <- list(batch = batch, covariates = covariates)
    predicted <- predictor(x, newdata, predict_args, told)
    map <- if (is.null(newdata)) {
        drawnCells(x, list(colour_by, split_by))
    } else {
        predicted(type = "embedding")
    }
    if (length(map) == 0) fail("`newdata` has no cells to draw.")
    columnsOf <- columnFinder(x, map, list(newdata, data))
    shown <- colourKind(colour_by, x, map, values, columnsOf)
    if (is.null(data)) data <- newdata
    colours <- switch(shown,
        given = colour_by,
        columns = columnsOf(colour_by, "colour_by"),
        novelty = predicted(type = "novelty"),
        observed = observedCells(x, data, colour_by, map),
        denoisedCells(predicted, shown, colour_by, map)
    )
    if (is.null(legend_title)) {
        legend_title <- if (shown != "columns") {
            valueTitle(shown, x)
        } else if (length(colour_by) == 1) {
            colour_by
        }
    }
    split <- if (rlang::is_string(split_by)) columnsOf(split_by, "split_by")
    plotMap(
        map, colours, legend_title = legend_title,
        split_by = if (is.null(split)) split_by else split,
        background = if (!is.null(newdata)) x$embedding, ...
    )
}

# A function that gives the columns with these names for the cells of `map`, or
# NULL. It looks in each of the `objects`, and then in that of the map's fit.
columnFinder <- function(fit, map, objects) {
    inOrder <- cellMatcher(list(map))
    function(names, argument) {
        for (x in objects) {
            columns <- columnsIn(x, names, fit$model)
            if (!is.null(columns)) return(inOrder(columns, argument))
        }
        if (is.list(map) && namesObjectColumns(names, map)) names
    }
}

# Columns of an object or a file, named by cell. NULL if it lacks any.
columnsIn <- function(x, names, model) {
    if (isContainer(x)) {
        if (!all(names %in% colnames(cellTable(x)))) return(NULL)
        columns <- cellTable(x)[, names, drop = FALSE]
        cells <- colnames(x)
    } else if (rlang::is_string(x)) {
        source <- modelSource(model, x)
        columns <- tryCatch(
            cellColumns(names, x, source, "colour_by"), error = function(e) NULL
        )
        if (is.null(columns)) return(NULL)
        cells <- source$cells
    } else {
        return(NULL)
    }
    nameByCell(columnValues(columns), cells)
}

valueTitle <- function(kind, fit) {
    # Logs that the user took may have any base.
    unit <- if (modelScale(fit$model)$logged) "(log)" else "(log2)"
    switch(kind,
        observed = paste("Observed", "expression", unit, sep = "\n"),
        expression = paste("Denoised", "expression", unit, sep = "\n"),
        dropout = "Dropout\nprobability", novelty = "Novelty"
    )
}

# predict() for the cells that are coloured.
predictor <- function(fit, newdata, predict_args, told) {
    checkThat(
        is.list(predict_args) && rlang::is_dictionaryish(predict_args),
        "predict_args", "a named list"
    )
    told <- Filter(Negate(is.null), told)
    predict_args[names(told)] <- told
    run <- function(...) {
        if (is.null(newdata)) return(stats::predict(fit, ...))
        stats::predict(fit, newdata, ...)
    }
    if (is.null(newdata) && length(told) > 0) {
        fail("`", names(told)[1], "` describes `newdata`, which is missing.")
    }
    function(...) do.call(run, c(list(...), predict_args))
}

# What `colour_by` stands for: "given" colours, "columns", "novelty", or genes'
# `values`. `map` is a fit, or the places of new cells.
colourKind <- function(colour_by, fit, map, values, columnsOf) {
    if (!rlang::is_bare_character(colour_by) || is.matrix(colour_by)) {
        return("given")
    }
    novelty <- identical(colour_by, "novelty")
    if (novelty && is.matrix(map)) return("novelty")
    n_cells <- nrow(asCoordinates(map))
    if (areColumns(colour_by, fit, n_cells, columnsOf)) return("columns")
    if (novelty) {
        fail(
            "Novelty is a score for new cells. Use ",
            "`plot(fit, colour_by = \"novelty\", newdata = cells)`."
        )
    }
    if (areGenes(colour_by, fit, n_cells)) values else "given"
}

areColumns <- function(text, fit, n_cells, columnsOf) {
    length(text) < min(n_cells, LIMITS$variables) &&
        length(unknownGenes(text, fit)) > 0 &&
        !is.null(columnsOf(text, "colour_by"))
}

# Text for each cell is labels, unless it names as many different genes.
areGenes <- function(text, fit, n_cells) {
    if (mayLabel(text, n_cells)) {
        return(!anyDuplicated(text) && all(text %in% modelGenes(fit$model)))
    }
    unknown <- unknownGenes(text, fit)
    if (length(unknown) > 0) {
        fail(
            "`colour_by` must be gene names, names of an object's columns, or ",
            "one label for each of the ", withCommas(n_cells), " cells. Its ",
            "length is ", withCommas(length(text)), ", and the fit has no ",
            "gene named ", listSome(unknown), "."
        )
    }
    length(text) > 0
}

# Labels with names may be of more cells than are drawn.
mayLabel <- function(text, n_cells) {
    length(text) == n_cells || length(text) > n_cells && !is.null(names(text))
}

unknownGenes <- function(genes, fit) {
    genes <- unique(genes)
    genes[is.na(matchNames(genes, as.character(modelGenes(fit$model))))]
}

observedCells <- function(fit, data, genes, map) {
    if (is.null(data)) {
        fail(
            "A fit does not keep the observed values. Use ",
            "`plot(fit, colour_by = genes, data = counts)`."
        )
    }
    observed <- byGene(observedExpression(fit, data, genes), genes)
    cellMatcher(list(map))(observed, "data")
}

denoisedCells <- function(predicted, type, genes, map) {
    values <- byGene(predicted(type = type, genes = genes), genes)
    drawn <- if (is.list(map)) map[["drawn"]]
    if (is.null(drawn)) values else takeCells(values, drawn$cells)
}

byGene <- function(values, genes) {
    structure(t(values), dimnames = list(colnames(values), genes))
}
