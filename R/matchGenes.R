# Lines new data's rows up with the genes of a model.

# For each row of the source, its row in the training data, or NA.
matchRows <- function(model, source) {
    n <- length(model$role)
    if (is.null(model$genes) || is.null(source$genes)) {
        if (source$dim[1] != n) {
            fail(
                "Without gene names on both sides, the data must have the ",
                "model's ", withCommas(n), " genes in order, not ",
                withCommas(source$dim[1]), ".",
                if (source$dim[2] == n) TURN_HINT
            )
        }
        return(seq_len(n))
    }
    if (identical(unname(model$genes), unname(source$genes))) return(seq_len(n))
    shared <- intersect(model$genes, source$genes)
    checkUnambiguous(shared, model$genes)
    checkUnambiguous(shared, source$genes)
    checkOverlap(model$genes[model$role >= 0], source)
    match(source$genes, model$genes)
}

checkOverlap <- function(needed, source) {
    absent <- needed[!needed %in% source$genes]
    count <- paste(
        withCommas(length(absent)), "of the model's", withCommas(length(needed))
    )
    if (length(absent) > length(needed) / 2) {
        fail(
            "The data lack ", count, " genes. The model has names such as ",
            listSome(needed, 3), "; the data have ", listSome(source$genes, 3),
            ".", if (mean(needed %in% source$cells) > 0.5) TURN_HINT
        )
    }
    if (length(absent) > 0) {
        warning(
            "The data lack ", count, " genes, which count as zero: ",
            listSome(absent), ".", call. = FALSE
        )
    }
}

readingFor <- function(model, source, rows = matchRows(model, source)) {
    role <- model$role[rows]
    role[is.na(rows)] <- ROLES[["unknown"]]
    newReading(
        role, model$scale$logged, model$scale$depth, sum(model$role >= 0)
    )
}
