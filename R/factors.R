# Batches and covariates as the engine takes them. A design is list(batches,
# covariates): matrices, with cells in rows, of the numbers of levels and of
# standardised values.

# A level that has no shift, and that the decoder takes for an average one.
NO_LEVEL <- .Machine$integer.max

newDesign <- function(n, batches = NULL, covariates = NULL) {
    list(
        batches = if (is.null(batches)) matrix(0L, n, 0) else batches,
        covariates = if (is.null(covariates)) matrix(0, n, 0) else covariates
    )
}

designOf <- function(design, cells) {
    lapply(design, function(x) x[cells, , drop = FALSE])
}

# What a model keeps of them: the `levels` of each variable, and each
# covariate's `centre` and `spread`.
describeFactors <- function(batch, covariates) {
    factors <- list(levels = lapply(batch, levels))
    if (is.null(covariates)) return(factors)
    spread <- apply(covariates, 2, stats::sd)
    c(factors, list(
        covariates = colnames(covariates),
        centre = unname(colMeans(covariates)),
        spread = unname(replace(spread, spread == 0, Inf))
    ))
}

# Variables and covariates that are not given are unknown, or average.
designFor <- function(factors, n, batch = NULL, covariates = NULL) {
    known <- factors$levels
    batches <- matrix(NO_LEVEL, n, length(known))
    for (name in intersect(names(known), names(batch))) {
        batches[, match(name, names(known))] <-
            match(batch[[name]], known[[name]], nomatch = NO_LEVEL)
    }
    values <- matrix(0, n, length(factors$covariates))
    if (!is.null(covariates)) {
        values[] <- t((t(covariates) - factors$centre) / factors$spread)
    }
    newDesign(n, batches, values)
}

# Gives new data's variables the model's names: by name where any agree, and
# otherwise in order.
nameLike <- function(given, known) {
    if (length(given) == length(known) && !any(given %in% known)) known else given
}

pairCovariates <- function(factors, covariates) {
    known <- factors$covariates
    if (is.null(covariates)) return(NULL)
    at <- match(known, nameLike(colnames(covariates), known))
    if (anyNA(at) || length(at) != ncol(covariates)) {
        fail("`covariates` must be the model's own: ", if (is.null(known)) {
            "it has none"
        } else {
            listSome(known)
        }, ".")
    }
    covariates[, at, drop = FALSE]
}

# Sets one level of some variables for all cells.
asIfBatch <- function(design, factors, as_batch) {
    if (is.null(as_batch)) return(design)
    known <- factors$levels
    checkThat(length(known) > 0, "as_batch", "NULL for a model without batches")
    checkThat(
        is.atomic(as_batch) && length(as_batch) > 0 && !anyNA(as_batch),
        "as_batch", "a batch's name, or one for each of several variables"
    )
    variables <- rlang::names2(as_batch)
    for (i in seq_along(as_batch)) {
        level <- as.character(as_batch[i])
        place <- vapply(known, match, 0L, x = level)
        owner <- which(!is.na(place) & (variables[i] == "" |
            names(known) == variables[i]))
        checkThat(length(owner) == 1, "as_batch", paste0(
            "among ", listSome(unlist(known), 20), ", and named by its ",
            "variable where several have it"
        ))
        design$batches[, owner] <- place[[owner]]
    }
    design
}

# One factor for the combinations of several.
joinVariables <- function(batch) {
    joined <- do.call(paste, unname(lapply(batch, as.integer)))
    factor(joined, unique(joined))
}
