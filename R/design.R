# Batches and covariates as the engine takes them. A design is list(batches,
# covariates): matrices, with cells in rows, of the numbers of levels and of
# standardised values.

# A level that has no effect, and that the decoder takes for an average one.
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
# covariate's `centre`, `spread` and `range`.
describeFactors <- function(batch, covariates) {
    factors <- list(levels = lapply(batch, levels))
    if (is.null(covariates)) return(factors)
    spread <- apply(covariates, 2, stats::sd)
    c(factors, list(
        covariates = colnames(covariates),
        centre = unname(colMeans(covariates)),
        spread = unname(replace(spread, spread == 0, Inf)),
        range = unname(apply(covariates, 2, range))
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
    in_order <- length(given) == length(known) && !any(given %in% known)
    if (in_order) known else given
}

pairCovariates <- function(factors, covariates) {
    known <- factors$covariates
    if (is.null(covariates)) return(NULL)
    checkThat(length(known) > 0, "covariates", "NULL for a model without them")
    at <- match(known, nameLike(colnames(covariates), known))
    if (anyNA(at) || length(at) != ncol(covariates)) {
        fail("`covariates` must be the model's own: ", listSome(known), ".")
    }
    covariates <- covariates[, at, drop = FALSE]
    for (i in seq_along(known)) {
        checkSameUnit(covariates[, i], factors$range[, i], known[i])
    }
    covariates
}

# Per cents in place of shares would move cells a hundred times too far.
checkSameUnit <- function(values, range, name) {
    far <- values[abs(values - mean(range)) > 10 * diff(range)]
    if (length(far) == 0 || diff(range) == 0) return(invisible())
    fail(
        listSome(name), " in `covariates` is ", signif(far[1], 3), " for a ",
        "new cell, and ran from ", paste(signif(range, 3), collapse = " to "),
        " in training. Give it in the same unit."
    )
}

# Sets one level of some variables for all cells.
asIfBatch <- function(design, factors, as_batch) {
    if (is.null(as_batch)) return(design)
    known <- factors$levels
    checkThat(length(known) > 0, "as_batch", "NULL for a model without batches")
    checkThat(
        is.atomic(as_batch) && length(as_batch) %in% seq_along(known),
        "as_batch", "a batch's name, or one for each of several variables"
    )
    levels <- as.character(as_batch)
    owners <- mapply(ownerOf, levels, rlang::names2(as_batch), list(known))
    checkThat(!anyDuplicated(owners), "as_batch", "one level for each variable")
    places <- mapply(match, levels, known[owners])
    design$batches[, owners] <- rep(places, each = nrow(design$batches))
    design
}

# Which of the `known` variables has this level. `variable` may be "".
ownerOf <- function(level, variable, known) {
    has <- vapply(known, function(levels) level %in% levels, NA)
    owner <- which(has & (variable == "" | names(known) == variable))
    checkThat(length(owner) == 1, "as_batch", paste0(
        "among ", listSome(unlist(known), 20), ", and named by its ",
        "variable where several have it"
    ))
    owner
}

# For each of `n` cells, a number for its combination of levels, counted in
# order of appearance. `variables` is a list of factors or of levels' numbers.
joinVariables <- function(variables, n = length(variables[[1]])) {
    Reduce(function(joined, variable) {
        both <- joined + as.double(n) * as.integer(variable)
        match(both, unique(both))
    }, variables, rep(1L, n))
}

# The levels of those variables that have more than one.
varyingLevels <- function(factors) {
    Filter(function(levels) length(levels) > 1, factors$levels)
}

# For each of `n` cells, the value of the group that lists it, or else `rest`.
valuesByCell <- function(groups, n, rest, values = seq_along(groups)) {
    replace(rep(rest, n), unlist(groups), rep(values, lengths(groups)))
}

# NULL, or the labels that a model keeps, with one for each cell of its fit.
keptLabels <- function(model) modelFactors(model)$labels

# Adds the labels that guide the merging of batches, with 1 for none.
withGuide <- function(design, labels) {
    if (ncol(design$batches) == 0 || !is.factor(labels)) return(design)
    numbers <- replace(as.integer(labels), is.na(labels), 0L) + 1L
    c(design, list(labels = as.matrix(numbers)))
}
