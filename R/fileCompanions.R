# The files beside a Matrix Market file that name its genes and cells.

TEXT_PATTERN <- "[.](tsv|csv|txt|mtx_rows|mtx_cols)([.]gz)?$"

# A companion's role is told by the last of these in its name.
COMPANION_ROLES <- c(
    genes = "(?<![a-z])(features?|genes?|var)(?![a-z])|gene.?(names|ids|list)|quants_mat_cols|mtx_rows",
    cells = "(?<![a-z])(barcodes?|cells?|obs)(?![a-z])|cell.?(names|ids|barcodes)|quants_mat_rows|mtx_cols"
)

# kallisto, alevin-fry and Parse, which put cells in rows.
CELLS_IN_ROWS <- "([.]genes|quants_mat_cols)[.]txt|all_genes[.]csv"

# Gives `features`, `cells`, `cells_in_rows`, and `splicing` if each gene comes
# in three states. A lone matrix has no names.
readCompanions <- function(mtx, dim) {
    paths <- findCompanions(mtx, dim)
    if (is.null(paths)) return(list(cells_in_rows = FALSE, splicing = FALSE))
    lines <- lapply(paths, function(path) filledLines(localPlainText(path), path))
    headed <- vapply(lines, startsWithLabels, NA)
    alevin <- grepl("quants_mat_cols", basename(paths[1]), fixed = TRUE)
    fits <- function(dim) {
        extra <- lengths(lines) - dim
        extra == 0 | extra == 1 & headed | c(alevin && 3 * length(lines[[1]]) == dim[1], FALSE)
    }
    turned <- grepl(CELLS_IN_ROWS, basename(paths[1]))
    if (turned) dim <- rev(dim)
    # One name too few is a cut file, not a header and the other way round.
    if (!all(fits(dim)) && all(fits(rev(dim)))) {
        turned <- !turned
        dim <- rev(dim)
    }
    if (!all(fits(dim))) checkNameCounts(lines[ifelse(fits(dim), NA, 1:2)], dim, mtx)
    tables <- Map(parseCompanion, lines, paths, lengths(lines) > dim)
    features <- companionFeatures(tables[[1]], paths[1])
    last <- utils::tail(features$ids, 1)
    list(
        features = features, cells = companionCells(tables[[2]]),
        cells_in_rows = turned,
        splicing = alevin && dim[1] %% 3 == 0 &&
            (length(features$ids) < dim[1] || endsWith(last, "-A"))
    )
}

nameWords <- function(names) {
    bare <- sub(paste0(TEXT_PATTERN, "|", MTX_PATTERN), "", tolower(names))
    lapply(strsplit(bare, "[^[:alnum:]]+"), unique)
}

companionRole <- function(name) {
    last <- vapply(COMPANION_ROLES, function(pattern) {
        max(gregexpr(pattern, tolower(name), perl = TRUE)[[1]])
    }, 0)
    if (max(last) > 0) names(which.max(last)) else ""
}

# The paths of the genes' and the cells' file, or NULL. Names are compared by
# the words that they share, such as GEO's sample number.
findCompanions <- function(mtx, dim) {
    beside <- function(pattern) {
        files <- list.files(dirname(mtx), pattern, ignore.case = TRUE)
        files[!duplicated(sub("[.]gz$", "", files))]
    }
    files <- beside(TEXT_PATTERN)
    words <- nameWords(files)
    sharedWith <- function(name) {
        vapply(words, function(own) sum(own %in% nameWords(name)[[1]]), 0)
    }
    shared <- sharedWith(basename(mtx))
    own <- shared >= do.call(pmax, c(list(0), lapply(beside(MTX_PATTERN), sharedWith)))
    roles <- vapply(files, companionRole, "")
    # More shared words first, then fewer others, and barcodes before metadata.
    rank <- 100 * shared - lengths(words) + 0.5 * grepl("barcode|feature", files)
    best <- lapply(names(COMPANION_ROLES), function(role) {
        fit <- own & roles == role
        files[fit & rank == max(rank[fit], -Inf)]
    })
    paths <- file.path(dirname(mtx), unlist(best))
    if (all(lengths(best) == 1)) return(paths)
    related <- own & nzchar(roles) & (shared > 0 | lengths(words) == 1)
    if (!any(related) && !all(lengths(best) > 0)) {
        related <- fitsMatrix(file.path(dirname(mtx), files), dim, shared > 0)
        if (!any(related)) return(NULL)
    }
    wanted <- c("features.tsv (or genes.tsv)", "barcodes.tsv")[lengths(best) != 1]
    failFile(
        mtx, "there is no ", wanted[1], " beside it, and the names of its ",
        "genes and cells cannot be told from ",
        listSome(union(files[related], unlist(best))), ". Rename the two ",
        "files so, or move the matrix to read it without names."
    )
}

# Files that have a line for each row or column, if they have the matrix's name
# or there is one for each.
fitsMatrix <- function(paths, dim, similar) {
    n <- vapply(paths, function(path) {
        if (dir.exists(path) || file.size(path) > 1000 * max(dim)) return(-1)
        length(readLines(path, max(dim) + 2, warn = FALSE, skipNul = TRUE))
    }, 0)
    fits <- lapply(dim, function(size) (n - size) %in% 0:1)
    any <- fits[[1]] | fits[[2]]
    any & (similar | all(vapply(fits, base::any, NA)) && sum(any) == 2)
}

companionSeparator <- function(lines) {
    quoted <- any(grepl("\" \"", utils::head(lines), fixed = TRUE))
    findSeparator(lines, c("\t", ";", ",", if (quoted) " "))
}

startsWithLabels <- function(lines) {
    keys <- labelKeys(splitFields(lines[1], companionSeparator(lines)))
    labels <- c(ID_LABELS, NUMBERING_LABELS, unlist(COLUMN_ROLES), "x|v1|0")
    isLabel(keys[1], labels) || any(isLabel(keys, unlist(COLUMN_ROLES)))
}

# Columns of text, without the row numbers that R and pandas add.
parseCompanion <- function(lines, path, header) {
    sep <- companionSeparator(lines)
    body <- lines[seq_along(lines) > header]
    columns <- parseLines(body, path, sep, colClasses = "character")
    if (header) {
        names(columns) <- columnNames(splitFields(lines[1], sep), columns, path)
    }
    # Cell Ranger's three columns may start with ids that are numbers.
    typed <- !header && length(columns) == 3
    numbered <- length(columns) > 1 && isCounter(columns[[1]]) && !typed
    if (numbered) columns[-1] else columns
}

companionFeatures <- function(columns, path) {
    labels <- names(columns)
    # Without a header the columns are id, symbol and type, as far as they go.
    if (is.null(labels)) return(withSymbols(columns[1:3], path))
    found <- lapply(c("ids", "symbols", "types"), function(role) {
        columns[findColumn(labels, role)][1][[1]]
    })
    if (is.null(found[[1]])) {
        found[[1]] <- columns[[1]]
    } else if (is.null(found[[2]]) && !identical(found[[1]], columns[[1]])) {
        found[[2]] <- columns[[1]]
    }
    if (is.null(found[[2]]) && identical(labelKeys(labels[2]), "v2")) found <- columns[1:3]
    withSymbols(found, path)
}

# kallisto keeps the symbols in a file of their own.
withSymbols <- function(columns, path) {
    names(columns) <- c("ids", "symbols", "types")
    symbols <- sub("[.]genes[.]txt$", ".genes.names.txt", path)
    if (symbols != path && file.exists(symbols)) {
        columns$symbols <- readLines(symbols, warn = FALSE, encoding = "UTF-8")
        checkNameCounts(columns["symbols"], length(columns$ids), symbols)
    }
    columns
}

companionCells <- function(columns) {
    label <- findColumn(names(columns), "cells")
    columns[[if (is.null(label) || !nzchar(names(columns)[1])) 1 else label]]
}

# `names` holds the genes' and the cells', or NULL.
checkNameCounts <- function(names, dim, path) {
    wrong <- which(lengths(names) != dim & !vapply(names, is.null, NA))[1]
    if (!is.na(wrong)) {
        failFile(
            path, "it has ", withCommas(dim[wrong]), " ",
            c("genes", "cells")[wrong], " but ",
            withCommas(lengths(names)[wrong]), " names for them. A file is ",
            "truncated or belongs to other data."
        )
    }
}
