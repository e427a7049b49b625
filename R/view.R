# How a fitted model reads a source whose genes or scale are not its own.

# Below this share of the first layer's information, places are unreliable.
LEAST_INFORMATION <- 0.15

# The `engine` and the `reading` for a source, and the model's `rows` for its
# own. A gene that it lacks was not measured, so depth and projection do without
# it.
viewOf <- function(model, source, scale, n_threads) {
    rows <- matchRows(model, source)
    role <- modelRoles(model)
    absent <- setdiff(seq_along(role), rows)
    reading <- readingAt(
        replace(role[rows], is.na(rows), ROLES[["unknown"]]), scale,
        sum(role >= 0), max(1e-3, 1 - sum(modelShares(model)[absent]))
    )
    engine <- modelEngine(model)
    absent <- absent[role[absent] >= 0]
    if (length(absent) > 0) {
        rest <- cpp_without_genes(engine, role[absent] + 1L, n_threads)
        left <- 1 - rest$lost
        if (left < LEAST_INFORMATION) failOnAbsent(model, source, absent)
        engine <- withFirstLayer(engine, rest$first)
    }
    list(engine = engine, reading = reading, rows = rows)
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
