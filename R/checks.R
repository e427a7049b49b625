# Argument checks. Each names the argument and what it should have been.

# Pastes its arguments as plain text, so that users' names are never evaluated.
fail <- function(...) stop(..., call. = FALSE)

checkThat <- function(ok, name, expected) {
    if (!isTRUE(ok)) fail("`", name, "` must be ", expected, ".")
}

checkFlag <- function(x, name = deparse(substitute(x)), na = FALSE) {
    checkThat(
        is.logical(x) && length(x) == 1 && (na || !is.na(x)), name,
        if (na) "TRUE, FALSE or NA" else "TRUE or FALSE"
    )
}

checkString <- function(x, name = deparse(substitute(x))) {
    checkThat(rlang::is_string(x) && nzchar(x), name, "one non-empty string")
}

checkNumber <- function(x, min = -Inf, max = Inf, whole = FALSE,
                        name = deparse(substitute(x))) {
    ok <- is.numeric(x) && length(x) == 1 && isWithin(x, min, max, whole)
    checkThat(ok, name, paste(
        if (whole) "one whole number" else "one number",
        "from", withCommas(min), "to", withCommas(max)
    ))
}

checkCount <- function(x, min = 1, max = .Machine$integer.max,
                       name = deparse(substitute(x))) {
    checkNumber(x, min, max, whole = TRUE, name = name)
}

isWithin <- function(x, min, max, whole) {
    all(is.finite(x) & x >= min & x <= max & (!whole | x == round(x)))
}

# `from` is the repository that has the package.
needPackage <- function(package, purpose, from = c("Bioconductor", "CRAN")) {
    if (requireNamespace(package, quietly = TRUE)) return(invisible())
    installer <- switch(match.arg(from),
        Bioconductor = "BiocManager::install", CRAN = "install.packages"
    )
    fail(
        "The ", package, " package is needed ", purpose, ". Install it with ",
        installer, "(\"", package, "\")."
    )
}

withCommas <- function(n) {
    format(n, big.mark = ",", scientific = FALSE, trim = TRUE)
}

# The first few values, for a message.
listSome <- function(values, most = 5) {
    shown <- utils::head(values, most)
    if (!is.numeric(shown)) {
        shown <- encodeString(as.character(shown), quote = "\"")
    }
    rest <- length(values) - length(shown)
    paste0(
        toString(shown), if (rest > 0) paste(" and", withCommas(rest), "more")
    )
}

checkCounts <- function(x, most, max, name) {
    ok <- is.numeric(x) && length(x) %in% seq_len(most)
    checkThat(ok && isWithin(x, 1, max, whole = TRUE), name, paste(
        "up to", withCommas(most), "whole numbers from 1 to", withCommas(max)
    ))
}

# Returns the choice; the whole vector of them, as a default, means the first.
checkChoice <- function(x, choices, name = deparse(substitute(x))) {
    if (identical(x, choices)) return(choices[1])
    checkThat(
        rlang::is_string(x) && x %in% choices, name,
        paste("one of", listSome(choices))
    )
    x
}
