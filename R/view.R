# How a fitted model reads a source whose genes or scale are not its own.

# Below this share of the first layer's information, places are unreliable.
LEAST_INFORMATION <- 0.15

# The `engine` and the `reading` for a source, and the model's `rows` for its
# own. A gene that it lacks was not measured, so depth and projection do without
# it. Nor were those that a new batch left out. `batch` is a list of factors,
# TRUE to take all the cells as one new batch, or NULL to take each alone.
viewOf <- function(model, source, scale, n_threads, batch = NULL) {
    rows <- matchRows(model, source)
    if (!is.null(batch)) {
        shares <- replace(modelShares(model), modelScale(model)$partial, 0)
        rows[unmeasuredInNew(
            source, readingOfRows(model, rows, scale),
            replace(shares[rows], is.na(rows), 0),
            newBatches(model, batch, source$dim[2]), n_threads
        )] <- NA
    }
    reading <- readingOfRows(model, rows, scale)
    role <- modelRoles(model)
    engine <- modelEngine(model)
    absent <- setdiff(which(role >= 0), c(rows, modelScale(model)$partial))
    if (length(absent) > 0) {
        rest <- cpp_without_genes(engine, role[absent] + 1L, n_threads)
        left <- 1 - rest$lost
        if (left < LEAST_INFORMATION) failOnAbsent(model, source, absent)
        engine <- withFirstLayer(engine, rest$first)
    }
    list(engine = engine, reading = reading, rows = rows)
}

# For each cell its batch, or NA if the model knows that one.
newBatches <- function(model, batch, n) {
    if (isTRUE(batch)) return(rep(1L, n))
    known <- lapply(batch, `%in%`, unlist(modelFactors(model)$levels))
    replace(joinVariables(batch), Reduce(`&`, known), NA)
}

readingOfRows <- function(model, rows, scale) {
    role <- modelRoles(model)
    partial <- modelScale(model)$partial
    reading <- readingAt(
        replace(role[rows], is.na(rows), ROLES[["unknown"]]), scale,
        sum(role >= 0)
    )
    lost <- union(setdiff(seq_along(role), rows), partial)
    withoutShare(reading, rows %in% partial, sum(modelShares(model)[lost]))
}

failOnAbsent <- function(model, source, absent) {
    fail(
        "The data lack ", withCommas(length(absent)), " of the model's ",
        withCommas(sum(modelledRows(model))), " genes, such as ",
        listSome(modelGenes(model)[absent], 3), "; they have ",
        listSome(source$genes, 3), ". Too little is left to place cells by. ",
        "Fit the model on the genes that both have, with `subset_row`."
    )
}
