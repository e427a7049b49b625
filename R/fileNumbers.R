# Numbers as text, with decimal and thousands marks.

# These can only set off thousands.
GROUP_MARKS <- "' \u00a0\u202f\u2019"

looksNumeric <- function(text) {
    digits <- paste0("\\d[\\d.,", GROUP_MARKS, "]*")
    pattern <- paste0("^[-+]?[.,]?", digits, "([eE][-+]?\\d+)?$")
    # The cheap test spares most names the slow one.
    maybe <- grepl("^[-+.,0-9]", text, perl = TRUE, useBytes = TRUE)
    maybe[maybe] <- grepl(pattern, text[maybe], perl = TRUE)
    maybe
}

# Whether thousands could be set off by one of `marks`, as in 1.530.
looksGrouped <- function(text, marks, ending = "") {
    pattern <- paste0("^[-+]?[1-9]\\d{0,2}([", marks, "]\\d{3})+", ending, "$")
    grepl(pattern, text, perl = TRUE)
}

# The mark that some of the `fields` can only have for decimals, or NULL.
plainDecimalMark <- function(fields) {
    Find(function(mark) {
        pattern <- paste0("^[-+]?[\\d.,' ]*[", mark, "]\\d+([eE][-+]?\\d+)?$")
        marked <- grep(pattern, fields, value = TRUE, perl = TRUE)
        # A date such as 01.02.2024 has its mark twice.
        twice <- grepl(paste0("[", mark, "].*[", mark, "]"), marked)
        !all(twice | looksGrouped(marked, mark))
    }, c(".", ","))
}

findDecimalMark <- function(fields, sep, path) {
    mark <- plainDecimalMark(fields)
    if (!is.null(mark)) return(mark)
    # Those who set off thousands with points do not separate with commas.
    unclear <- fields[looksGrouped(fields, if (sep == ",") "," else ",.")]
    if (!length(unclear)) return(".")
    failFile(
        path, "the mark in ", unclear[1], " could set off decimals or ",
        "thousands. Name the decimal mark with readExpression(path, dec = ",
        "\".\") or `dec = \",\"`; the other is then read as thousands."
    )
}

# NA for text that is no number.
asNumbers <- function(column, dec = ".") {
    if (!is.character(column)) return(column)
    if (dec == ",") column <- chartr(",.", ".,", column)
    marks <- paste0(",", GROUP_MARKS)
    grouped <- looksGrouped(column, marks, "([.]\\d+)?")
    column[grouped] <- gsub(paste0("[", marks, "]"), "", column[grouped])
    suppressWarnings(as.numeric(column))
}
