# Matrix Market files, and the folders that hold them.

MTX_PATTERN <- "[.]mtx([.]gz)?$"

# The one matrix in or below a folder.
findMatrix <- function(folder, genome) {
    files <- list.files(folder, MTX_PATTERN, ignore.case = TRUE)
    if (!length(files)) files <- matricesBelow(folder)
    if (!length(files)) failFile(folder, "it has no matrix.mtx file.")
    files <- withoutUnfiltered(files[!duplicated(sub("[.]gz$", "", files))])
    # STARsolo adds matrices of multi-mapping reads.
    files <- files[!startsWith(basename(files), "UniqueAndMult")]
    # Cell Ranger 2 has a folder for each genome.
    folders <- dirname(file.path(folder, files))
    if (anyDuplicated(folders) || length(unique(dirname(folders))) != 1) {
        failFile(
            folder, "it has several matrices. Give the path of one of ",
            listSome(files), "."
        )
    }
    hdf5 <- endsWith(files[1], ".h5")
    if (!hdf5 || length(files) > 1) {
        files <- files[choosePart(genome, basename(folders), folder, "genome")]
    }
    if (hdf5 || basename(files) != files) noteReading(files, folder)
    file.path(folder, files)
}

# Cell Ranger writes each matrix twice; its folders need no further package.
matricesBelow <- function(folder, depth = 3) {
    h5 <- list.files(folder, "_bc_matri(x|ces_h5)[.]h5$")
    below <- if (depth > 0) list.dirs(folder, FALSE, recursive = FALSE)
    c(
        list.files(folder, MTX_PATTERN, ignore.case = TRUE),
        unlist(lapply(below, function(name) {
            file.path(name, matricesBelow(file.path(folder, name), depth - 1))
        })),
        h5[!sub("(_h5)?[.]h5$", "", h5) %in% below]
    )
}

withoutUnfiltered <- function(files) {
    starts <- sub("(raw|unfiltered)(?![a-z]).*", "filtered", files, perl = TRUE)
    replaced <- vapply(starts, function(one) any(startsWith(files, one)), NA)
    files[starts == files | !replaced]
}

openMtx <- function(path, options) {
    about <- describeMtx(path)
    names <- readCompanions(path, about$dim)
    dim <- if (names$turned) rev(about$dim) else about$dim
    checkShape(dim[1], dim[2])
    # The parsed columns, the result, and a copy if features are left out.
    checkTextMemory(40 * about$n)
    genes <- if (names$splicing) {
        splicedGenes(names$features, dim[1] / 3, options, path)
    } else {
        describeGenes(names$features, dim[1], options$use_ids, path)
    }
    entries <- readEntries(path, about, options$n_threads)
    if (names$turned) entries[1:2] <- entries[2:1]
    x <- strictly(path, cpp_sparse_from_triplets(
        entries[[1]], entries[[2]], entries[[3]], genes$rows, dim[2],
        first = 1, options$n_threads
    ))
    x@Dimnames <- list(genes$names, names$cells)
    oriented <- !is.null(names$cells) && dim[1] != dim[2]
    inMemory(
        checkFinite(x, path), part = genes$part,
        # Other programs write this format too, and not only counts.
        logged = if (is.integer(entries[[3]])) FALSE else NA,
        cells_in_rows = if (oriented) FALSE else NA
    )
}

# From the first lines: `dim`, the number `n` of entries and how to parse them.
describeMtx <- function(path) {
    lines <- filledLines(path, path, 1000)
    kind <- paste0(
        "^%%?MatrixMarket\\s+matrix\\s+coordinate\\s+",
        "(integer|real|double|pattern)\\s+(general|symmetric)"
    )
    if (!grepl(kind, lines[1], ignore.case = TRUE)) {
        failFile(path, "it is not a sparse Matrix Market file of numbers.")
    }
    has <- function(word) grepl(word, lines[1], ignore.case = TRUE)
    body <- lines[!grepl("^\\s*%", lines)]
    size <- if (length(body)) asNumbers(splitFields(body[1], " "))
    if (length(size) != 3 || !isWithin(size, 0, Inf, TRUE)) {
        failFile(path, "it is truncated, or does not state its size.")
    }
    list(
        dim = size[1:2], n = size[3], skip = as.integer(names(body)[1]),
        sep = if (grepl("\t", body[2], fixed = TRUE)) "\t" else " ",
        pattern = has("pattern"), symmetric = has("symmetric"),
        empty = length(body) == 1
    )
}

# The rows, columns and values.
readEntries <- function(path, about, n_threads) {
    plain <- localPlainText(path)
    entries <- list(integer(), integer(), integer())
    if (!about$empty) {
        entries <- parseFile(
            plain, path, about$sep, n_threads, skip = about$skip
        )
        if (about$pattern) entries <- c(entries, list(rep(1L, about$n)))
    }
    isIndex <- function(x) {
        is.integer(x) || is.double(x) && isWithin(x, 1, Inf, TRUE)
    }
    whole <- length(entries) == 3 && length(entries[[1]]) == about$n
    if (!whole || !all(vapply(entries[1:2], isIndex, NA))) {
        failFile(
            path, "it is truncated or damaged. It should have ",
            withCommas(about$n), " lines of a row, a column and a value."
        )
    }
    entries[[3]] <- asNumbers(entries[[3]])
    if (!about$symmetric) return(entries)
    off <- entries[[1]] != entries[[2]]
    Map(function(own, other) c(own, other[off]), entries, entries[c(2, 1, 3)])
}

# alevin-fry can count each of `n` genes in three states, one after another.
splicedGenes <- function(features, n, options, path) {
    states <- c("spliced", "unspliced", "ambiguous")
    part <- options$layer
    if (is.null(part) && any(options$prefer %in% states)) part <- options$prefer
    taken <- if (is.null(part)) 1:3 else choosePart(part, states, path, "layer")
    noteReading(paste(paste(states[taken], collapse = " + "), "counts"), path)
    features <- lapply(features, utils::head, n)
    genes <- describeGenes(features, n, options$use_ids, path)
    rows <- ifelse(rep(1:3, each = n) %in% taken, genes$rows, -1L)
    list(names = genes$names, rows = rows, part = part)
}
