# The scale of the training data, and how new data are brought to it.

# The values decide where they can, and otherwise the layer's name.
decideLogged <- function(logged, source, survey,
                         shown = shownLogged(source, survey)) {
    if (!is.null(source$bases)) {
        return(list(logged = FALSE, why = "each batch's own values"))
    }
    if (!is.na(logged)) return(list(logged = logged, why = "`logged`"))
    if (!is.na(shown)) return(list(logged = shown, why = "the values"))
    if (isFALSE(source$logged)) {
        fail(
            "The values should not be logs, going by their layer or format, ",
            "but look like them: they are fractions, and none is above ",
            LARGEST_LOG, ". Say which with `logged = TRUE` or `logged = FALSE`."
        )
    }
    why <- if (is.na(source$logged)) "their looks" else "their layer's name"
    list(logged = TRUE, why = why)
}

# Values that look like the training data's are of the same kind as they.
decideNewLogged <- function(scale, logged, source, survey) {
    shown <- shownLogged(source, survey, scale$rule)
    alike <- if (is.na(shown)) {
        !isFALSE(scale$looks_logged) && !isTRUE(source$logged)
    } else {
        identical(shown, scale$looks_logged)
    }
    if (alike) shown <- scale$logged
    decideLogged(logged, source, survey, shown)
}

# The scale of the training data, which the model keeps. Its recipe completes it
# by one of the next two.
describeScale <- function(logged, source, survey) {
    shown <- shownLogged(source, survey)
    c(decideLogged(logged, source, survey, shown), list(
        looks_logged = shown, depth = 0, rule = UNIT_RULE, partial = integer()
    ))
}

scaleAsCounts <- function(scale, source, survey, settings) {
    if (!scale$logged) {
        return(replace(scale, "depth", stats::median(survey$total)))
    }
    c(scale, list(log_base = findLogBase(source)))
}

scaleAsGiven <- function(scale, source, survey, settings) {
    if (scale$logged) {
        scale$totals <- commonTotal(unloggedTotals(sampleCells(source)))
    } else if (survey$whole && settings$per_million) {
        scale$depth <- 1e6
    } else {
        scale$totals <- range(survey$total)
    }
    scale
}

# A model of counts takes any scale, so some cells must show which before the
# pass over all. Any other takes only its own.
guessNewScale <- function(model, source, logged) {
    scale <- modelScale(model)
    readout <- countReadout(model)
    if (is.null(readout) || source$dim[2] == 0) return(scale)
    some <- spreadSample(source$dim[2], UNIT_SAMPLE)
    survey <- readAllGenes(some, source, 1)
    logs <- decideNewLogged(scale, logged, source, survey)$logged
    base <- if (logs) findLogBase(source, readout$depth, scale$rule)
    list(logged = logs, depth = 0, log_base = base, rule = scale$rule)
}

# Whether all the cells show that they are logs.
checkNewScale <- function(model, logged, source, survey) {
    scale <- modelScale(model)
    if (source$dim[2] == 0) return(scale$logged)
    new <- decideNewLogged(scale, logged, source, survey)
    if (is.null(countReadout(model))) checkSameScale(scale, new, source, survey)
    new$logged
}

# The total that cells were scaled to before the log, if they all share one.
commonTotal <- function(totals) {
    common <- Find(function(x) spreadOf(x) < 0.05, totals)
    if (!is.null(common)) mean(common)
}

checkSameScale <- function(scale, new, source, survey) {
    if (new$logged != scale$logged) {
        kind <- function(s) if (s$logged) "logged" else "not logged"
        fail(
            "The model's data were ", kind(scale), ", and the new data are ",
            kind(new), ", judging by ", new$why, ". Pass values of the same ",
            "kind, or set `logged` if this is a misjudgement."
        )
    }
    if (is.null(scale$totals)) return(invisible())
    if (!new$logged) {
        return(checkSameTotals(stats::median(survey$total), scale$totals))
    }
    totals <- unloggedTotals(sampleCells(source))
    total <- commonTotal(totals)
    if (is.null(total)) {
        # The base is unknown, so the one that fits best is assumed.
        total <- vapply(totals, stats::median, 0)
        total <- total[which.min(abs(log(total / scale$totals)))]
    }
    checkSameTotals(total, scale$totals)
}

checkSameTotals <- function(middle, old) {
    slack <- 4
    if (isTRUE(middle > slack * max(old) || middle < min(old) / slack)) {
        fail(
            "The new cells are on another scale: their values sum to about ",
            withCommas(signif(middle, 2)), " before the log, and the model's ",
            "to ", paste(withCommas(signif(old, 2)), collapse = " to "),
            ". Normalise both alike, or fit the default recipe on counts."
        )
    }
}

# Taking values for logs, or for what their name denies, is worth a line.
reportScale <- function(scale, source, verbose) {
    expected <- scale$logged == isTRUE(source$logged) || scale$why == "`logged`"
    if (verbose || !expected || !is.null(source$bases)) {
        message(describeLogged(scale), " Set `logged` to overrule this.")
    }
}

describeLogged <- function(scale) {
    if (scale$why == "each batch's own values") {
        return("Some batches held logs, which were undone in each one's base.")
    }
    paste0(
        "Values were ", if (scale$logged) "logs already" else "not yet logs",
        ", judging by ", scale$why, "."
    )
}
