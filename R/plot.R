#' Plot a fit's map
#'
#' Draws the cells coloured by a label, a number or genes, or draws new cells
#' over the training cells. Both axes have one scale.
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
#'     coloured, such as its condition. Each group gets a panel.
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
                      predict_args = list(), split_by = NULL, ...) {
    x <- openFit(x, "x")
    if (missing(values) && is.null(data)) values <- "expression"
    values <- rlang::arg_match(values)
    predicted <- predictor(x, newdata, predict_args)
    map <- if (is.null(newdata)) x else predicted(type = "embedding")
    if (length(map) == 0) fail("`newdata` has no cells to draw.")
    shown <- colourKind(colour_by, x, nrow(asCoordinates(map)), values)
    if (is.null(data)) data <- newdata
    if (shown == "novelty" && is.null(newdata)) {
        fail(
            "Novelty is a score for new cells. Use ",
            "`plot(fit, colour_by = \"novelty\", newdata = cells)`."
        )
    }
    colours <- switch(shown,
        given = colour_by,
        novelty = predicted(type = "novelty"),
        observed = observedCells(x, data, colour_by, map),
        byGene(predicted(type = shown, genes = colour_by), colour_by)
    )
    if (is.null(legend_title)) legend_title <- valueTitle(shown, x)
    plotMap(
        map, colours, legend_title = legend_title, split_by = split_by,
        background = if (!is.null(newdata)) x$embedding, ...
    )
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
predictor <- function(fit, newdata, predict_args) {
    checkThat(
        is.list(predict_args) && rlang::is_dictionaryish(predict_args),
        "predict_args", "a named list"
    )
    run <- function(...) {
        if (is.null(newdata)) return(stats::predict(fit, ...))
        stats::predict(fit, newdata, ...)
    }
    function(...) do.call(run, c(list(...), predict_args))
}

# What `colour_by` stands for: "given" colours, "novelty", or genes' `values`.
colourKind <- function(colour_by, fit, n_cells, values) {
    if (!rlang::is_bare_character(colour_by) || is.matrix(colour_by)) {
        return("given")
    }
    if (identical(colour_by, "novelty")) return("novelty")
    if (areGenes(colour_by, fit, n_cells)) values else "given"
}

# Text for each cell is labels, unless it names as many different genes.
areGenes <- function(text, fit, n_cells) {
    if (mayLabel(text, n_cells)) {
        return(!anyDuplicated(text) && all(text %in% modelGenes(fit$model)))
    }
    unknown <- unknownGenes(text, fit)
    if (length(unknown) > 0) {
        fail(
            "`colour_by` must be gene names, or one label for each of the ",
            withCommas(n_cells), " cells. Its length is ",
            withCommas(length(text)), ", and the fit has no gene named ",
            listSome(unknown), "."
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

byGene <- function(values, genes) {
    structure(t(values), dimnames = list(colnames(values), genes))
}
