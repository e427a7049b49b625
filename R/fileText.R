# Text files: unpacking them, and splitting their lines into fields.

isGzip <- function(path) identical(readBin(path, "raw", 2), as.raw(c(31, 139)))

# The path of the file's plain text, which lasts until the caller returns.
localPlainText <- function(path, frame = parent.frame()) {
    # fread() takes a file for packed by its name.
    packed <- isGzip(path) || grepl("[.](gz|bz2|xz)$", path, ignore.case = TRUE)
    if (!packed) return(path)
    copy <- withr::local_tempfile(.local_envir = frame)
    if (unpack(path, copy) != file.size(copy)) failNoRoom(path)
    copy
}

# Returns the size of the text.
unpack <- function(path, copy) {
    from <- withr::local_connection(gzfile(path, "rb"))
    to <- withr::local_connection(file(copy, "wb"))
    limit <- memoryLimit()
    size <- 0
    while (length(chunk <- strictly(path, readBin(from, "raw", 2^20)))) {
        size <- size + length(chunk)
        # No text is read in less than thrice its size.
        if (3 * size > limit) checkTextMemory(3 * size)
        suppressWarnings(writeBin(chunk, to))
        line_end <- chunk[length(chunk)] == 0x0a
    }
    if (isGzip(path)) checkGzipEnd(path, size, line_end)
    size
}

# R reads a cut gzip stream without complaint, so compare it with the size that
# a whole one ends in. Joined streams state only their last part's size.
checkGzipEnd <- function(path, size, line_end) {
    bytes <- withr::local_connection(file(path, "rb", raw = TRUE))
    seek(bytes, max(file.size(path) - 4, 0))
    stated <- sum(as.numeric(readBin(bytes, "raw", 4)) * 256^(0:3))
    if (stated != size %% 2^32 && !(stated < size && line_end)) {
        failFile(path, "it is truncated. Download or copy it again.")
    }
}

checkTextMemory <- function(bytes) {
    checkMemory(
        bytes, "Reading this file",
        "Save it as .h5ad and pass the path to vasc(), which reads in blocks."
    )
}

# Of the first `n` lines, those that hold anything, named by their numbers.
filledLines <- function(plain, path, n = -1) {
    lines <- strictly(path, {
        readLines(plain, n, warn = FALSE, encoding = "UTF-8", skipNul = TRUE)
    })
    names(lines) <- seq_along(lines)
    # Spreadsheets write an empty row as bare separators.
    lines <- lines[grepl("[^\\s,;\"]", lines, perl = TRUE, useBytes = TRUE)]
    if (!length(lines)) failFile(path, "it is empty.")
    checkUtf8(lines, path)
    lines
}

checkUtf8 <- function(text, path) {
    if (!all(validUTF8(text))) {
        failFile(path, "it is not UTF-8 text. Save it as \"CSV UTF-8\".")
    }
}

splitFields <- function(line, sep, n = -1) {
    # A title may hold a lone quote, which scan() warns of.
    suppressWarnings(scan(
        text = line, what = "", n = n, sep = trimws(sep, whitespace = " "),
        quote = "\"", na.strings = character(), strip.white = TRUE, quiet = TRUE
    ))
}

# The one that splits most of the last rows alike. Commas come after semicolons
# and tabs, beside which they are decimal marks.
findSeparator <- function(lines, separators = c("\t", ";", ",", " ")) {
    lines <- utils::tail(lines, 10)
    agreement <- vapply(separators, function(sep) {
        split <- lines[grepl(sep, lines, fixed = TRUE)]
        widths <- lengths(lapply(split, splitFields, sep))
        max(tabulate(widths[widths > 1]))
    }, 0)
    separators[which.max(agreement)]
}

# An unnamed list of columns.
parseFile <- function(plain, path, sep, n_threads = 1, ...) {
    # OpenMP hangs in a fork of a process that has used it.
    if (parallelly::isForkedChild()) n_threads <- 1
    unname(as.list(strictly(path, data.table::fread(
        file = plain, sep = sep, header = FALSE, na.strings = NULL,
        integer64 = "character", encoding = "UTF-8", blank.lines.skip = TRUE,
        data.table = FALSE, showProgress = FALSE, nThread = n_threads, ...
    ))))
}

# NULL unless it has `n` rows: fread() skips irregular first lines in silence.
parseExactly <- function(n, ...) {
    columns <- tryCatch(parseFile(...), vasc_file_error = function(e) NULL)
    if (length(columns) && length(columns[[1]]) == n) columns
}

parseLines <- function(lines, path, sep, ...) {
    copy <- withr::local_tempfile()
    writeLines(lines, copy, useBytes = TRUE)
    columns <- parseExactly(length(lines), copy, path, sep, skip = 0, ...)
    if (is.null(columns)) failRagged(lines, sep, path)
    columns
}

failRagged <- function(lines, sep, path) {
    widths <- vapply(lines, function(line) length(splitFields(line, sep)), 0)
    usual <- which.max(tabulate(widths))
    odd <- which.max(widths != usual | grepl("^[^\"]*\"[^\"]*$", lines))
    failFile(
        path, "it is truncated or irregular. Most rows have ", usual,
        " fields, but the row that starts ", listSome(strtrim(lines[odd], 30)),
        " has ", widths[odd], ", or a quote is not closed."
    )
}

# The header's `labels`, one for each column.
columnNames <- function(labels, columns, path) {
    width <- length(columns)
    labels <- closeHeader(labels, columns[[width]], width)
    # write.table() gives the gene column no name.
    if (length(labels) == width - 1) labels <- c("", labels)
    if (length(labels) != width) {
        failFile(
            path, "it is truncated or irregular. Its header has ",
            length(labels), " fields and its rows have ", width, "."
        )
    }
    labels
}

# Either the header or the rows may end in a separator that the other lacks. A
# spreadsheet adds one to a header that is a field short.
closeHeader <- function(labels, last_column, width) {
    n <- length(labels)
    blank <- isBlank(last_column)
    if (nzchar(labels[n])) return(c(labels, if (blank && n < width) ""))
    corner <- isLabel(labelKeys(labels[1]), ID_LABELS, NUMBERING_LABELS)
    padded <- all(n == width, !blank, !isText(last_column), !corner)
    if (n > width || padded) labels[-n] else labels
}

isBlank <- function(column) {
    all(if (is.character(column)) !nzchar(column) else is.na(column))
}
