# Whether values are on a log scale, and whether two data sets share a scale.

# No log of an expression value is this large.
LARGEST_LOG <- 30

looksLogged <- function(survey) {
    total <- survey$total[survey$total > 0]
    # Equal totals mean shares, such as TPM: logs of them would differ.
    shares <- length(total) > 1 && diff(range(total)) < 1e-3 * max(total)
    !survey$whole && survey$largest <= LARGEST_LOG && !shares
}

# The values decide where they can, and otherwise the layer's name.
decideLogged <- function(logged, source, survey,
                         shown = shownLogged(source, survey)) {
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
    shown <- shownLogged(source, survey)
    alike <- if (is.na(shown)) {
        !isFALSE(scale$looks_logged) && !isTRUE(source$logged)
    } else {
        identical(shown, scale$looks_logged)
    }
    if (alike) shown <- scale$logged
    decideLogged(logged, source, survey, shown)
}

# What the values prove about themselves: TRUE, FALSE or NA.
shownLogged <- function(source, survey) {
    if (!looksLogged(survey)) return(FALSE)
    x <- sampleCells(source)
    if (areScaledCounts(x)) return(FALSE)
    # With so many genes seen, some count would be larger.
    if (length(x@x) > 1000 * ncol(x)) return(TRUE)
    undone <- undoLog(x)
    even <- !is.null(commonTotal(lapply(undone, Matrix::colSums)))
    if (even || any(vapply(undone, areScaledCounts, NA))) TRUE else NA
}

# Whether each cell's values are whole multiples of its smallest.
areScaledCounts <- function(x) {
    multiple <- unlist(lapply(seq_len(ncol(x)), function(cell) {
        values <- x@x[x@p[cell] + seq_len(x@p[cell + 1] - x@p[cell])]
        values / min(values[values > 0], Inf)
    }))
    multiple <- multiple[multiple > 1.02 & multiple < 100]
    length(multiple) >= 10 && mean(abs(multiple - round(multiple)) < 0.02) > 0.8
}

LOG_BASES <- c(2, exp(1), 10)

undoLog <- function(x) lapply(LOG_BASES, withoutLog, x = x)

# A base of 0 says that the values are not logs.
withoutLog <- function(x, base) {
    if (base > 0) x@x <- expm1(pmin(x@x * log(base), 60))
    x
}

# The base that gives cells equal totals, or whole counts, or else totals that
# are nearest to the usual one.
findLogBase <- function(source, usual = 5e5) {
    undone <- undoLog(sampleCells(source))
    totals <- lapply(undone, Matrix::colSums)
    spread <- vapply(totals, function(x) stats::sd(x) / mean(x), 0)
    if (isTRUE(min(spread) < 0.02)) return(LOG_BASES[which.min(spread)])
    whole <- vapply(undone, areScaledCounts, NA)
    off <- abs(log(vapply(totals, stats::median, 0) / usual))
    LOG_BASES[order(!whole, off)[1]]
}

# The scale of the training data, which the model keeps. Its recipe completes it
# by one of the next two.
describeScale <- function(logged, source, survey) {
    shown <- shownLogged(source, survey)
    scale <- decideLogged(logged, source, survey, shown)
    c(scale, list(looks_logged = shown, depth = 0))
}

scaleAsCounts <- function(scale, source, survey, settings) {
    if (scale$logged) return(c(scale, list(log_base = findLogBase(source))))
    replace(scale, "depth", stats::median(survey$total))
}

scaleAsGiven <- function(scale, source, survey, settings) {
    if (scale$logged) {
        scale$totals <- commonTotal(unloggedTotals(source))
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
    some <- spreadSample(source$dim[2], 20)
    reading <- newReading(seq_len(source$dim[1]) - 1L)
    survey <- readChecked(some, source, reading, 1)
    logs <- decideNewLogged(scale, logged, source, survey)$logged
    list(
        logged = logs, depth = 0,
        log_base = if (logs) findLogBase(source, readout$depth)
    )
}

# Whether all the cells show that they are logs.
checkNewScale <- function(model, logged, source, survey) {
    scale <- modelScale(model)
    if (source$dim[2] == 0) return(scale$logged)
    new <- decideNewLogged(scale, logged, source, survey)
    if (is.null(countReadout(model))) checkSameScale(scale, new, source, survey)
    new$logged
}

# For some cells, their totals once the log is undone in each usual base.
unloggedTotals <- function(source) {
    lapply(undoLog(sampleCells(source)), Matrix::colSums)
}

# The total that cells were scaled to before the log, if they all share one.
commonTotal <- function(totals) {
    even <- function(x) isTRUE(stats::sd(x) < 0.05 * mean(x))
    common <- Find(even, totals)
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

# Taking values for logs, or for what their name denies, is worth a line.
reportScale <- function(scale, source, verbose) {
    expected <- scale$logged == isTRUE(source$logged) || scale$why == "`logged`"
    if (verbose || !expected) {
        message(describeLogged(scale), " Set `logged` to overrule this.")
    }
}

describeLogged <- function(scale) {
    paste0(
        "Values were ", if (scale$logged) "logs already" else "not yet logs",
        ", judging by ", scale$why, "."
    )
}
