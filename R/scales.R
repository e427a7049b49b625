# Whether values are on a log scale, and whether two data sets share a scale.

# No log of an expression value is this large.
LARGEST_LOG <- 30

looksLogged <- function(survey) {
    total <- survey$total[survey$total > 0]
    # Equal totals mean shares, such as TPM: logs of them would differ.
    shares <- length(total) > 1 && diff(range(total)) < 1e-3 * max(total)
    !survey$whole && survey$largest <= LARGEST_LOG && !shares
}

decideLogged <- function(logged, source, survey) {
    if (!is.na(logged)) return(list(logged = logged, why = "`logged`"))
    if (!is.na(source$logged)) {
        return(list(logged = source$logged, why = "the assay or format"))
    }
    list(logged = looksLogged(survey), why = "the values")
}

# The scale of the training data, which the model keeps.
describeScale <- function(logged, source, survey, normalise) {
    scale <- decideLogged(logged, source, survey)
    scale$looks_logged <- looksLogged(survey)
    scale$depth <- 0
    if (scale$logged) {
        scale$totals <- commonTotal(unloggedTotals(source))
    } else if (normalise) {
        scale$depth <- stats::median(survey$total[survey$total > 0])
    } else {
        scale$totals <- range(survey$total)
    }
    scale
}

# For some cells, their totals once the log is undone in each usual base.
unloggedTotals <- function(source) {
    x <- sampleCells(source)
    lapply(c(2, exp(1), 10), function(base) {
        Matrix::colSums(expm1(x * log(base)))
    })
}

# The total that cells were scaled to before the log, if they all share one.
commonTotal <- function(totals) {
    even <- function(x) isTRUE(stats::sd(x) < 0.05 * mean(x))
    common <- Find(even, totals)
    if (!is.null(common)) mean(common)
}

checkSameScale <- function(scale, logged, source, survey) {
    new <- decideLogged(logged, source, survey)
    # Values that look like the training data's are of the same kind as they.
    if (new$why == "the values" && new$logged == scale$looks_logged) {
        new$logged <- scale$logged
    }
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
    totals <- unloggedTotals(source)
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

describeLogged <- function(scale) {
    paste0(
        "Values were ", if (scale$logged) "logs already" else "not yet logs",
        ", judging by ", scale$why, "."
    )
}
