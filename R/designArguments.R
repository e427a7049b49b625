# What a model is told about its cells: their batches and their covariates.

# NULL, or a data frame with a factor for each variable.
asBatch <- function(batch, x, source) {
    if (is.null(batch)) return(NULL)
    variables <- asVariables(batch, x, source, "batch")
    list2DF(Map(function(values, label) {
        text <- as.character(values)
        checkKnown(!is.na(values) & !is.na(text), label, "NA", source)
        # In an order that neither the cells' nor the locale changes.
        groups <- factor(text, sort(unique(text), method = "radix"))
        checkGroups(groups, is.numeric(values), label, source$is_new)
        groups
    }, variables, labelVariables(variables, "batch")))
}

# NULL, or a matrix of cells by covariates.
asCovariates <- function(covariates, x, source) {
    if (is.null(covariates)) return(NULL)
    variables <- asVariables(covariates, x, source, "covariates")
    do.call(cbind, Map(function(values, label) {
        if (!is.numeric(values) && !is.logical(values)) {
            fail(label, " must be numbers. Groups of cells go in `batch`.")
        }
        values <- as.double(values)
        checkKnown(is.finite(values), label, "NA or infinite", source)
        values
    }, variables, labelVariables(variables, "covariates")))
}

# A named list of vectors, each in the order of the source's cells.
asVariables <- function(given, x, source, argument) {
    n <- source$dim[2]
    if (namesColumns(given, x, source)) {
        given <- cellColumns(given, x, source, argument)
    }
    checkNotPerGene(given, source, argument)
    checkVariables(given, argument)
    variables <- if (rlang::is_bare_list(given)) {
        lapply(given, matchCells, source$cells, n, argument)
    } else {
        given <- matchCells(given, source$cells, n, argument)
        if (is.matrix(given)) {
            lapply(asplit(given, 2), as.vector)
        } else if (is.data.frame(given)) {
            as.list(given)
        } else {
            list(given)
        }
    }
    plain <- vapply(variables, function(v) is.atomic(v) && length(v) == n, NA)
    checkThat(
        length(plain) > 0 && all(plain), argument,
        "one or more vectors, each with a value for every cell"
    )
    names <- rlang::names2(variables)
    names[!nzchar(names)] <- argument
    stats::setNames(lapply(variables, unname), make.unique(names))
}

# Text names columns, unless it has to be a value for each of a few cells.
namesColumns <- function(given, x, source) {
    if (!rlang::is_bare_character(given) || is.array(given)) return(FALSE)
    if (!length(given) %in% seq_len(LIMITS$variables)) return(FALSE)
    fewer <- length(given) < source$dim[2] && is.null(names(given))
    if (!isContainer(x)) return(fewer && !is.null(source$annotation))
    fewer || all(given %in% colnames(cellTable(x)))
}

cellTable <- function(x) {
    if (inherits(x, "Seurat")) x[[]] else SummarizedExperiment::colData(x)
}

cellColumns <- function(names, x, source, argument) {
    names <- stats::setNames(nm = unique(names))
    if (!isContainer(x)) return(lapply(names, source$annotation))
    table <- cellTable(x)
    absent <- setdiff(names, colnames(table))
    if (length(absent) > 0) failOnColumn(absent, colnames(table), argument)
    table[, names, drop = FALSE]
}

checkNotPerGene <- function(given, source, argument) {
    n <- NROW(given)
    if (!rlang::is_bare_list(given) && is.null(names(given)) &&
            n == source$dim[1] && n != source$dim[2]) {
        fail(
            "`", argument, "` has ", withCommas(n), " values for ",
            withCommas(source$dim[2]), " cells.", TURN_HINT
        )
    }
}

labelVariables <- function(variables, argument) {
    names <- names(variables)
    ifelse(names == argument, paste0("`", argument, "`"), paste0(
        encodeString(names, quote = "\""), " in `", argument, "`"
    ))
}

checkKnown <- function(known, label, problem, source) {
    if (all(known)) return(invisible())
    fail(label, " is ", problem, " for ", nameCells(source, which(!known)), ".")
}

# A shift fitted to a cell or two would erase those cells' own biology.
checkGroups <- function(groups, numeric, label, is_new) {
    sizes <- tabulate(groups)
    # A few new cells may well each come from another batch.
    few <- if (is_new) 100 else 2
    single <- sum(sizes == 1) > max(few, length(sizes) / 2)
    measured <- numeric && length(sizes) > 100 && stats::median(sizes) < 5
    if (single || measured || length(sizes) > LIMITS$batches) {
        fail(
            label, " has ", withCommas(length(sizes)), " distinct values for ",
            withCommas(length(groups)), " cells. `batch` is for at most ",
            withCommas(LIMITS$batches), " groups of many cells, such as ",
            "donors or plates. A number measured on each cell goes in ",
            "`covariates`."
        )
    }
}

# NULL, or a factor or numbers with NA for the cells that have no label.
asKeptLabels <- function(labels, x, source) {
    if (is.null(labels)) return(NULL)
    asLabelValues(asVariable(labels, x, source, "labels"))
}

# Numbers that are not all whole stay numbers.
asLabelValues <- function(labels) {
    labels <- asOneVector(labels, "labels")
    if (is.numeric(labels)) {
        checkThat(!any(is.infinite(labels)), "labels", "finite or NA")
        if (any(labels != round(labels), na.rm = TRUE)) {
            return(replace(as.double(labels), is.na(labels), NA))
        }
    }
    labels <- asCategory(labels, "labels")
    checkThat(nlevels(labels) > 0, "labels", "known for some cells, not all NA")
    labels
}

# A vector in the order of the source's cells.
asVariable <- function(given, x, source, argument) {
    asOneVector(list2DF(asVariables(given, x, source, argument)), argument)
}

asOneVector <- function(values, argument) {
    if (is.data.frame(values) && ncol(values) == 1) values <- values[[1]]
    checkThat(
        is.atomic(values) && NCOL(values) == 1, argument,
        "one vector, factor or column name"
    )
    unname(drop(values))
}

# A factor of the values that occur, in which NA and NaN are missing. Text is in
# alphabetical order, and in the same one in every locale.
asCategory <- function(values, argument) {
    values <- asOneVector(values, argument)
    if (is.factor(values)) return(factor(values, exclude = c(NA, "NaN")))
    known <- unique(values[!is.na(values)])
    known <- if (is.character(known)) {
        text <- enc2utf8(known)
        folded <- gsub("([A-Z]+)", "\\L\\1", text, perl = TRUE, useBytes = TRUE)
        known[order(folded, text, method = "radix")]
    } else {
        sort(known)
    }
    factor(match(values, known), seq_along(known), as.character(known))
}
