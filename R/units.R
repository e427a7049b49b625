# What unit values are in: whether they are counts, whether they are logs, and
# in which base. Each is decided here and nowhere else, for each batch. What one
# molecule is worth in a cell is decided in src/core/molecules.h.

# No log of an expression value is this large.
LARGEST_LOG <- 30

LOG_BASES <- c(2, exp(1), 10)

# A model keeps its own copy, in its scale. Values prove a base if the amounts
# behind them lie within `most_misfit` of whole molecules, on average.
UNIT_RULE <- list(molecule_quantile = 0.25, most_misfit = 0.15)

# The cells that stand for all, of a source or of a batch.
UNIT_SAMPLE <- 20

sampleCells <- function(source, cells = seq_len(source$dim[2])) {
    some <- cells[spreadSample(length(cells), UNIT_SAMPLE)]
    compactBlock(source$read(some))$x
}

# The survey of a sample, whose values have not been checked yet.
surveyOf <- function(x) {
    list(
        total = Matrix::colSums(x), largest = max(0, x@x),
        whole = all(x@x == round(x@x))
    )
}

looksLogged <- function(survey) {
    total <- survey$total[survey$total > 0]
    # Equal totals mean shares, such as TPM: logs of them would differ.
    shares <- length(total) > 1 && diff(range(total)) < 1e-3 * max(total)
    isTRUE(!survey$whole && survey$largest <= LARGEST_LOG && !shares)
}

# Whether some of a source's cells prove that it holds amounts, and not logs.
holdsAmounts <- function(source) {
    x <- sampleCells(source)
    all(is.finite(x@x) & x@x >= 0) &&
        isFALSE(looksLogged(surveyOf(x)) && provenLogged(x))
}

# What the values prove about themselves: TRUE, FALSE or NA.
shownLogged <- function(source, survey, rule = UNIT_RULE) {
    looksLogged(survey) && provenLogged(sampleCells(source), rule)
}

provenLogged <- function(x, rule = UNIT_RULE) {
    base <- provenBase(x, rule)
    # With so many genes seen, some count would be larger.
    if (is.na(base) && length(x@x) > 1000 * ncol(x)) TRUE else base > 0
}

# The base that gives cells equal totals, or else whole molecules, or else NA. A
# base of 0 says that the values are not logs.
provenBase <- function(x, rule = UNIT_RULE, bases = c(0, LOG_BASES)) {
    undone <- lapply(bases, withoutLog, x = x)
    misfit <- vapply(undone, misfitOfMolecules, 0, rule)
    spread <- vapply(undone, function(x) spreadOf(Matrix::colSums(x)), 0)
    spread[bases == 0] <- Inf
    if (min(spread) < min(misfit, SLACK)) return(bases[which.min(spread)])
    if (min(misfit) < rule$most_misfit) bases[which.min(misfit)] else NA
}

# Totals or amounts that differ by less than this share are taken for equal.
SLACK <- 0.02

spreadOf <- function(totals) {
    spread <- stats::sd(totals) / mean(totals)
    if (is.finite(spread)) spread else Inf
}

# For each cell.
oneMolecule <- function(x, rule = UNIT_RULE) {
    reading <- newReading(seq_len(nrow(x)) - 1L, rule = rule)
    block <- list(x = x, cells = seq_len(ncol(x)))
    depths <- cpp_depths(list(block), reading, 1)
    depths$total / depths$molecules
}

# The mean distance of small amounts from whole molecules. By chance it is 0.25.
misfitOfMolecules <- function(x, rule) {
    molecules <- x@x / rep(oneMolecule(x, rule), diff(x@p))
    few <- molecules[which(molecules > 1.2 & molecules < 10)]
    # Counts of 1, 2 and 3 are also the logs of 1, 3 and 7.
    n <- tabulate(round(few), 3)
    if (length(few) < 10 || n[2] <= n[3] / 2) return(Inf)
    mean(abs(few - round(few)))
}

# `base` is one for all the cells, or one for each.
withoutLog <- function(x, base) {
    if (all(base == 0)) return(x)
    if (length(base) > 1) base <- rep(base, diff(x@p))
    logs <- rep_len(base > 0, length(x@x))
    x@x[logs] <- expm1(x@x[logs] * log(base[base > 0]))
    x
}

findLogBase <- function(source, usual = USUAL_TOTAL, rule = UNIT_RULE) {
    x <- sampleCells(source)
    base <- provenBase(x, rule, LOG_BASES)
    if (is.na(base)) likeliestBase(x, usual) else base
}

# Of TPM or FPKM, whose logs are the ones that can prove nothing.
USUAL_TOTAL <- 5e5

# The base that gives totals nearest to the usual one.
likeliestBase <- function(x, usual = USUAL_TOTAL) {
    totals <- vapply(unloggedTotals(x), stats::median, 0)
    LOG_BASES[order(abs(log(totals / usual)))[1]]
}

# The cells' totals once the log is undone in each usual base.
unloggedTotals <- function(x) {
    lapply(LOG_BASES, function(base) Matrix::colSums(withoutLog(x, base)))
}

# A source of the counts that these values are the logs of, if they were not
# scaled first, or else NULL.
countsBehindLogs <- function(source) {
    x <- sampleCells(source)
    base <- provenBase(x, bases = LOG_BASES)
    if (is.na(base)) return(NULL)
    amounts <- withoutLog(x, base)@x
    if (mean(isNearWhole(amounts)) < 0.8) return(NULL)
    replace(source, "read", list(countsReader(source$read, base)))
}

isNearWhole <- function(x) abs(x - round(x)) < SLACK

# Exact counts keep the ties between cells.
countsReader <- function(read, base) {
    force(read)
    force(base)
    function(cells) {
        block <- compactBlock(read(cells))
        amounts <- withoutLog(block$x, base)@x
        # A log with few digits misses a large count by more than the slack.
        whole <- isNearWhole(amounts) | amounts > 1 / SLACK
        block$x@x <- ifelse(whole, round(amounts), amounts)
        block
    }
}

# Where only some batches hold logs, or their bases differ, a source that undoes
# each batch's own. `batch` is NULL, a vector or a list of factors.
inOneUnit <- function(source, batch, logged) {
    if (is.null(batch) || isFALSE(logged) || !is.null(source$bases)) {
        return(source)
    }
    if (is.list(batch)) batch <- joinVariables(batch)
    groups <- split(seq_along(batch), batch, drop = TRUE)
    if (length(groups) < 2) return(source)
    bases <- basesOfBatches(source, unname(groups), isTRUE(logged))
    if (all(bases == bases[1])) return(source)
    withoutLogs(source, valuesByCell(groups, length(batch), 0, bases))
}

# `bases` has one for each cell, or is NULL.
withoutLogs <- function(source, bases) {
    if (is.null(bases)) return(source)
    source$read <- amountsReader(source$read, bases)
    source$bases <- bases
    source
}

basesOfBatches <- function(source, groups, logged) {
    # One cell of each clears most batches, at the cost of one read.
    firsts <- vapply(groups, `[`, 0L, 1)
    x <- compactBlock(source$read(sort(firsts)))$x
    cell <- factor(rep(seq_len(ncol(x)), diff(x@p)), rank(firsts))
    small <- vapply(split(x@x, cell), function(v) all(v <= LARGEST_LOG), NA)
    whole <- vapply(split(x@x, cell), function(v) all(v == round(v)), NA)
    bases <- numeric(length(groups))
    if (!all(is.finite(x@x)) || !logged && !any(small & !whole)) return(bases)
    open <- which(logged | small)
    samples <- lapply(groups[open], sampleCells, source = source)
    bases[open] <- vapply(samples, function(x) {
        if (logged) return(provenBase(x, bases = LOG_BASES))
        if (looksLogged(surveyOf(x))) provenBase(x) else 0
    }, 0)
    doubtful <- is.na(bases[open])
    if (any(doubtful)) {
        bases[open[doubtful]] <- baseInDoubt(
            do.call(cbind, samples[doubtful]), bases, 0 %in% bases[!whole]
        )
    }
    bases
}

# For the batches whose values prove nothing, from their cells together. They
# are taken to be like the others, if those hold logs or counts with fractions.
baseInDoubt <- function(x, bases, fractions) {
    proven <- c(provenBase(x), bases[which(bases > 0)])
    if (!all(is.na(proven))) return(proven[!is.na(proven)][1])
    if (fractions && !isTRUE(provenLogged(x))) 0 else likeliestBase(x)
}

amountsReader <- function(read, base) {
    force(read)
    force(base)
    function(cells) {
        block <- compactBlock(read(cells))
        block$x <- withoutLog(block$x, base[cells])
        block
    }
}
