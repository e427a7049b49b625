# The design of a study: which cells are one replicate of which condition.

# Each cell's `replicate`, the `replicates` with their `name`, `condition` and
# `donor`, and whether donors are `paired`.
asStudy <- function(x, source, condition, sample, donor) {
    known <- function(given, argument) {
        values <- asCategory(asVariable(given, x, source, argument), argument)
        checkKnown(!is.na(values), paste0("`", argument, "`"), "NA", source)
        values
    }
    condition <- known(condition, "condition")
    sample <- known(sample, "sample")
    checkThat(nlevels(condition) > 1, "condition", "two or more conditions")
    checkThat(
        nlevels(sample) <= min(1e5, length(sample) / 2), "sample",
        "the sample that each cell came from: cells are not replicates"
    )
    checkOnePerSample(sample, condition, "condition", paste(
        "If `sample` holds donors, give them as `donor`, and make `sample`",
        "with paste(donor, condition)."
    ))
    unit <- if (is.null(donor)) "sample" else "donor"
    donor <- if (is.null(donor)) sample else known(donor, "donor")
    checkOnePerSample(sample, donor, "donor", paste(
        "Make each donor's cells a sample of their own, with",
        "paste(sample, donor)."
    ))
    replicate <- data.table::frank(
        list(donor, condition), ties.method = "dense"
    )
    first <- match(seq_len(max(replicate)), replicate)
    replicates <- data.frame(
        name = vapply(split(sample, replicate), function(own) {
            paste(levels(own)[sort(unique(as.integer(own)))], collapse = "+")
        }, ""),
        condition = condition[first], donor = donor[first]
    )
    study <- list(
        replicate = factor(replicate), replicates = replicates,
        paired = anyDuplicated(replicates$donor) > 0
    )
    checkReplicated(study, unit)
    study
}

checkOnePerSample <- function(sample, values, what, remedy) {
    first <- as.integer(values)[match(sample, sample)]
    mixed <- unique(sample[as.integer(values) != first])
    if (length(mixed) == 0) return(invisible())
    fail(
        "A sample must have one ", what, ", but there are two or more ", what,
        "s in ", listSome(mixed, 3), ". ", remedy
    )
}

checkReplicated <- function(study, unit) {
    conditions <- study$replicates$condition
    few <- levels(conditions)[tabulate(conditions) < 2]
    if (length(few) > 0) {
        fail(
            "Each condition needs at least two samples", if (unit == "donor") {
                " from different donors"
            }, ", and ", listSome(few), " has one. Without replicates, a ",
            "condition cannot be told from chance differences between samples."
        )
    }
    paired <- conditions[comparable(study, rep(TRUE, length(conditions)))]
    few <- setdiff(comparedConditions(study), paired)
    if (length(few) > 0) {
        fail(
            "`donor` pairs samples, but fewer than two donors have both ",
            listSome(levels(conditions)[1]), " and ", listSome(few), ". Leave ",
            "`donor` out, or the samples that make the few pairs."
        )
    }
}

comparedConditions <- function(study) levels(study$replicates$condition)[-1]

# Of the `usable` replicates, those that take part in a replicated comparison
# with the first condition.
comparable <- function(study, usable) {
    condition <- as.integer(study$replicates$condition)
    donor <- study$replicates$donor
    first <- usable & condition == 1
    backed <- usable & (!study$paired | donor %in% donor[first])
    enough <- tabulate(condition[backed], max(condition)) >= 2
    usable <- usable & enough[condition] & enough[1] & any(enough[-1])
    usable & (!study$paired | donor %in% repeats(donor[usable]))
}

# For these replicates. The last columns are named for the compared conditions.
designMatrix <- function(study, used) {
    effects <- function(values) {
        values <- droplevels(values[used])
        columns <- diag(nlevels(values))[values, , drop = FALSE]
        `colnames<-`(columns, levels(values))
    }
    base <- if (study$paired) effects(study$replicates$donor) else 1
    changes <- effects(study$replicates$condition)[, -1, drop = FALSE]
    list(matrix = unname(cbind(base, changes)), conditions = colnames(changes))
}

asStudyGroups <- function(groups, x, source) {
    if (is.null(groups)) return(factor(rep("all", source$dim[2])))
    groups <- asCategory(asVariable(groups, x, source, "groups"), "groups")
    checkThat(
        nlevels(groups) %in% seq_len(min(1e4, length(groups) / 2)), "groups",
        paste("groups of cells, not", nlevels(groups), "distinct values")
    )
    groups
}
