#' The human embryo study of Petropoulos et al.
#'
#' Reads the counts and annotation of 1,529 cells from days 3 to 7 of human
#' development (ArrayExpress E-MTAB-3929), the case study of the VASC paper.
#' Files that `dir` lacks are downloaded, and kept only if they are whole.
#'
#' @param dir String: the folder that holds, or is to hold, `counts.txt` and
#'   `E-MTAB-3929.sdrf.txt`. Nothing is written to a folder that has both.
#' @param url String: the address of the folder to download them from.
#'
#' @return A list of `counts`, a `dgCMatrix` of genes by cells, and `cells`, a
#'   data frame with a row for each column of `counts`:
#'   * `stage`: ordered factor, `E3` to `E7`.
#'   * `lineage`: factor, `pre-lineage`, `TE` (trophectoderm), `EPI` (epiblast)
#'     or `PE` (primitive endoderm).
#'   * `subpopulation`: factor, `mural` or `polar` trophectoderm, else `NA`.
#'   * `pseudotime`: numeric, as the study inferred it.
#'   * `embryo`: character, the embryo that the cell came from.
#'
#' @references Petropoulos S et al. (2016). Single-cell RNA-seq reveals lineage
#'   and X chromosome dynamics in human preimplantation embryos. *Cell* 165,
#'   1012-1026.
#'
#' @examples
#' # Two made-up cells in the study's layout. embryoData() gets the real ones.
#' dir <- tempfile()
#' dir.create(dir)
#' writeLines(
#'     c("\tE3.1.1\tE7.2.1", "GATA2\t0\t85", "TDGF1\t12\t0"),
#'     file.path(dir, "counts.txt")
#' )
#' fields <- c(
#'     "developmental stage", "inferred lineage",
#'     "inferred trophectoderm subpopulation", "inferred pseudo-time",
#'     "individual"
#' )
#' writeLines(c(
#'     paste(c("Source Name", sprintf("Characteristics[%s]", fields)),
#'         collapse = "\t"
#'     ),
#'     "E7.2.1\tembryonic day 7\ttrophectoderm\tpolar\t40.2\tE7.2",
#'     "E3.1.1\tembryonic day 3\tnot applicable\tnot applicable\t0.5\tE3.1"
#' ), file.path(dir, "E-MTAB-3929.sdrf.txt"))
#' embryoData(dir)
#' @export
embryoData <- function(
    dir = R_user_dir("vasc", "cache"),
    url = "https://www.ebi.ac.uk/biostudies/files/E-MTAB-3929"
) {
    checkString(dir)
    checkString(url)
    names <- c("counts.txt", "E-MTAB-3929.sdrf.txt")
    kept <- file.path(dir, names)
    absent <- !file.exists(kept)
    paths <- kept
    # Downloads get their real names only once both files have been read.
    for (k in which(absent)) {
        paths[k] <- tempfile(paste0(names[k], ".part"), dir)
    }
    on.exit(unlink(paths[absent]))
    for (k in which(absent)) {
        download(paste0(sub("/$", "", url), "/", names[k]), paths[k])
    }
    data <- readEmbryos(normalizePath(paths))
    file.rename(paths[absent], kept[absent])
    data
}

download <- function(url, path) {
    dir.create(dirname(path), showWarnings = FALSE, recursive = TRUE)
    # R's limit of a minute is too short for the counts.
    withr::local_options(timeout = max(3600, getOption("timeout")))
    message("Downloading ", url)
    problem <- tryCatch(
        utils::download.file(url, path, mode = "wb", quiet = !interactive()),
        warning = conditionMessage, error = conditionMessage
    )
    if (problem != 0) {
        fail(
            "Could not download ", url, " (", problem, "). Try again, or put ",
            "the file in \"", dirname(path), "\" yourself."
        )
    }
}

readEmbryos <- function(paths) {
    counts <- readExpression(
        paths[1], dec = ".", header = TRUE, gene_column = 1,
        leave_out = character()
    )
    sdrf <- strictly(paths[2], utils::read.delim(
        text = filledLines(paths[2], paths[2]), check.names = FALSE,
        fill = FALSE, colClasses = "character"
    ))
    rows <- match(colnames(counts), sdrf[["Source Name"]])
    if (anyNA(rows)) {
        failFile(
            paths[2], "it is truncated or belongs to other data. It lacks the ",
            "cells ", listSome(colnames(counts)[is.na(rows)]), "."
        )
    }
    list(counts = counts, cells = tidyEmbryos(sdrf[rows, ], paths[2]))
}

tidyEmbryos <- function(sdrf, path) {
    field <- function(name) {
        name <- paste0("Characteristics[", name, "]")
        if (is.null(sdrf[[name]])) failFile(path, "it has no column ", name)
        sdrf[[name]]
    }
    lineages <- c(
        "pre-lineage" = "not applicable", TE = "trophectoderm",
        EPI = "epiblast", PE = "primitive endoderm"
    )
    data.frame(
        stage = ordered(
            field("developmental stage"), paste("embryonic day", 3:7),
            paste0("E", 3:7)
        ),
        lineage = factor(field("inferred lineage"), lineages, names(lineages)),
        subpopulation = factor(
            field("inferred trophectoderm subpopulation"), c("mural", "polar")
        ),
        pseudotime = as.numeric(field("inferred pseudo-time")),
        embryo = field("individual"), row.names = sdrf[["Source Name"]]
    )
}
