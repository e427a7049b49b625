# The files beside a Matrix Market file that name its genes and cells.

TEXT_PATTERN <- "[.](tsv|csv|txt|mtx_rows|mtx_cols)([.]gz)?$"

# A companion's role is told by the last of these in its name.
COMPANION_ROLES <- list(
    genes = c(
        "features?", "genes?", "gene(names|ids|list)", "var", "quants_mat_cols",
        "mtx_rows"
    ),
    cells = c(
        "(cell)?barcodes?", "cells?", "cell(names|ids)", "obs",
        "quants_mat_rows", "mtx_cols"
    )
)

# kallisto, alevin-fry and Parse, which put cells in rows.
CELLS_IN_ROWS <- "([.]genes|quants_mat_cols)[.]txt|all_genes[.]csv"

# Gives `features`, `cells`, `turned` if cells are in rows, and `splicing` if
# each gene comes in three states. A lone matrix has no names.
readCompanions <- function(mtx, dim) {
    paths <- findCompanions(mtx, dim)
    if (is.null(paths)) return(list(turned = FALSE, splicing = FALSE))
    lines <- lapply(paths, function(path) {
        filledLines(localPlainText(path), path)
    })
    n <- lengths(lines)
    headed <- vapply(lines, startsWithLabels, NA)
    alevin <- grepl("quants_mat_cols", basename(paths[1]), fixed = TRUE)
    fits <- function(dim) {
        n == dim | headed & n - 1 == dim | c(alevin, FALSE) & 3 * n == dim
    }
    turned <- grepl(CELLS_IN_ROWS, basename(paths[1]))
    ways <- if (turned) list(rev(dim), dim) else list(dim, rev(dim))
    way <- Position(function(dim) all(fits(dim)), ways, nomatch = 1)
    dim <- ways[[way]]
    checkNameCounts(replace(lines, fits(dim), list(NULL)), dim, mtx)
    tables <- Map(parseCompanion, lines, paths, n > dim)
    features <- companionFeatures(tables[[1]], paths[1])
    genes <- tables[[1]][[1]]
    list(
        features = features, cells = companionCells(tables[[2]], paths[2]),
        turned = xor(turned, way == 2),
        splicing = alevin && dim[1] %% 3 == 0 &&
            (length(genes) < dim[1] || endsWith(genes[dim[1]], "-A"))
    )
}

nameWords <- function(names) {
    bare <- sub(paste0(TEXT_PATTERN, "|", MTX_PATTERN), "", tolower(names))
    lapply(strsplit(bare, "[^[:alnum:]]+"), unique)
}

companionRole <- function(name) {
    last <- vapply(COMPANION_ROLES, function(words) {
        words <- paste(words, collapse = "|")
        pattern <- paste0("(?<![a-z])(", words, ")(?![a-z])")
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
    own <- shared >= Reduce(pmax, lapply(beside(MTX_PATTERN), sharedWith), 0)
    roles <- vapply(files, companionRole, "")
    # More shared words first, then fewer others, and barcodes before metadata.
    rank <- 100 * shared - 2 * lengths(words) + grepl("barcode|feature", files)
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
    wanted <- c("features.tsv", "barcodes.tsv")[lengths(best) != 1]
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
    either <- fits[[1]] | fits[[2]]
    either & (similar | all(any(fits[[1]]), any(fits[[2]]), sum(either) == 2))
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
    columns <- Filter(Negate(isBlank), columns)
    # Cell Ranger's three columns may start with ids that are numbers.
    typed <- !header && length(columns) == 3
    numbered <- length(columns) > 1 && isCounter(columns[[1]]) && !typed
    if (numbered) columns[-1] else columns
}

companionFeatures <- function(columns, path) {
    labels <- names(columns)
    # Without labels the columns are id, symbol and type, as far as they go.
    features <- if (is.null(labels) || labels[1] %in% c("V1", "0")) {
        stats::setNames(columns[1:3], c("ids", "symbols", "types"))
    } else {
        findFeatures(labels, function(label) columns[[label]], columns[[1]])
    }
    last <- features$types[length(features$types)]
    if (isTRUE(startsWith("Gene Expressio", as.character(last)))) {
        failFile(path, "a feature's type is truncated or missing.")
    }
    symbols <- kallistoLines(path, "names", length(columns[[1]]))
    if (!is.null(symbols)) features$symbols <- symbols
    features
}

companionCells <- function(columns, path) {
    label <- findColumn(names(columns), "cells")
    if (is.null(label) || !nzchar(names(columns)[1])) label <- 1
    cells <- columns[[label]]
    paste0(kallistoLines(path, "prefix", length(cells)), cells)
}

# kallisto keeps symbols, and each cell's sample, in further files; else NULL.
kallistoLines <- function(path, part, n) {
    more <- paste0(sub(TEXT_PATTERN, "", path), ".", part, c(".txt", ".txt.gz"))
    for (file in more[file.exists(more)]) {
        lines <- trimws(readLines(file, warn = FALSE, encoding = "UTF-8"))
        if (length(lines) > n) lines <- lines[nzchar(lines)]
        if (length(lines) == n) return(lines)
        failFile(file, "it is truncated, or belongs to other data.")
    }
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
