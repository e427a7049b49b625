test_that("a table reads the same however it was saved", {
    lines <- FILE_LINES
    variants <- list(
        tabs = chartr(",", "\t", lines),
        spaces = gsub(",", "  ", lines),
        padded = gsub(",", " , ", lines),
        semicolons = chartr(",", ";", lines),
        decimal_commas = chartr(",.", ";,", lines),
        tabs_and_commas = chartr(",.", "\t,", lines),
        quoted = gsub("([^,]+)", "\"\\1\"", lines),
        title = c("Table S1: counts, raw", "", lines),
        padded_title = c("Table S1,,,", ",,,", lines),
        two_headers = c("Details,Values,,", lines),
        separator_line = c("sep=,", lines),
        empty_rows = c(lines[1:2], "", " ", lines[3:4], ",,,"),
        windows = paste0(lines, "\r"),
        byte_order_mark = c(paste0("\ufeff", lines[1]), lines[-1]),
        empty_column = paste0(lines, ","),
        open_rows = c(lines[1], paste0(lines[-1], ",")),
        open_header = c(paste0(lines[1], ","), lines[-1]),
        short_header = sub("gene,", "", lines),
        padded_header = c("c1,c2,c3,", lines[-1]),
        short_and_open = paste0(sub("gene,", "", lines), ","),
        short_quoted = gsub("([A-z]\\w+)", "\"\\1\"", sub("gene,", "", lines)),
        thousands = sub("1200", "\"1,200\"", lines),
        spaced_thousands = sub("1200", "1 200", lines),
        point_thousands = sub("1200", "1.200", chartr(",.", ";,", lines)),
        quoted_commas = gsub("(\\d+)[.](\\d+)", "\"\\1,\\2\"", lines),
        pandas_index = paste0(c("Unnamed: 0", 0:2), ",", lines),
        two_indexes = paste0(c(",X", "4,1", "9,2", "11,3"), ",", lines),
        gct = c("Name,Description,c1,c2,c3", sub(",", ",na,", lines[-1])),
        flags = paste0(lines, c(",variable", ",TRUE", ",FALSE", ",TRUE")),
        dates = paste0(lines, c(",seen", rep(",2020-01-02", 3))),
        total_column = paste0(lines, c(",Total", ",1", ",2", ",3")),
        foreign_total = paste0(lines, c(",Summe", ",1203.5", ",19.25", ",5")),
        unnamed_total = c(lines, ",1205,12.25,10.5"),
        empty_corner = sub("gene", "", lines),
        row_numbers = paste0(c("", 1:3), ",", lines),
        remarks = paste0(lines, c(",note", ",a", ",", ",b")),
        totals = c(lines, "Total,1205,12.25,10.5")
    )
    for (name in names(variants)) {
        x <- readAsTable(variants[[name]])
        expect_identical(x, fileMatrix(), label = name)
    }
    expect_identical(readExpression(textFile(lines, end = "\r")), fileMatrix())
})

test_that("random tables come back unchanged", {
    for (seed in 1:10) {
        shape <- withr::with_seed(seed, sample(2:40, 2))
        x <- randomCounts(shape[1], shape[2], seed = seed) / 8
        path <- tempfile()
        write <- list(utils::write.table, utils::write.csv, utils::write.csv2)
        write[[seed %% 3 + 1]](as.matrix(x), path)
        expect_identical(readExpression(path), x)
    }
})

test_that("what could be read two ways is refused until an argument decides", {
    marks <- c("gene\ta\tb", "g1\t1,200\t0", "g2\t3\t4")
    expect_error(readAsTable(marks), "1,200.*dec = \",\"")
    expect_equal(readAsTable(marks, dec = ",")[1, 1], 1.2)
    expect_error(readAsTable(chartr("\t,", ";.", marks)), "dec = \".\"")

    numbered <- c("x,1,2", "g1,0,4", "g2,3,4")
    expect_error(readAsTable(numbered), "header = TRUE")
    expect_equal(colnames(readAsTable(numbered, header = TRUE)), c("1", "2"))
    expect_equal(dim(readAsTable(numbered, header = FALSE)), 3:2)

    ids <- c("x,a,b", "7157,0,4", "672,3,4")
    expect_error(readAsTable(ids), "gene_column = 1")
    expect_equal(rownames(readAsTable(ids, gene_column = 1)), c("7157", "672"))
    expect_equal(dim(readAsTable(ids, gene_column = 0)), 2:3)
})

test_that("a truncated table is an error", {
    expect_error(readExpression(cutFile(textFile(FILE_LINES), 3)), "truncated")
    expect_error(readExpression(cutFile(textFile(FILE_LINES), 2)), "\"Sox2\"")
    expect_error(readAsTable(append(FILE_LINES, "Myc,1", 1)), "Myc,1")
    expect_error(readAsTable(FILE_LINES[1]), "no rows")
    expect_error(readAsTable(character()), "empty")

    lines <- c("gene,a", paste0("g", 1:20, ",", 1:20))
    zipped <- function() textFile(lines, tempfile(fileext = ".gz"))
    expect_equal(sum(readExpression(zipped())), 210)
    for (bytes in seq_len(file.size(zipped()) - 5)) {
        expect_error(readExpression(cutFile(zipped(), bytes)), "truncated")
    }
})

test_that("joined gzip streams are read to the end", {
    path <- textFile(FILE_LINES[1:2], tempfile(fileext = ".gz"))
    file.append(path, textFile(FILE_LINES[3:4], tempfile(fileext = ".gz")))
    expect_identical(readExpression(path), fileMatrix())
})

test_that("a mark that could set off thousands is found on any line", {
    lines <- c("gene\ta\tb", paste0("g", 1:300, "\t0\t", 1:300 %% 7))
    for (value in c("1.530", "2.000", "1,530")) {
        marked <- c(lines, paste0("last\t", value, "\t1"))
        expect_error(readAsTable(marked), value, fixed = TRUE)
    }
    marked <- c(lines, "last\t1.530\t1")
    expect_equal(readAsTable(marked, dec = ",")["last", "a"], 1530)
    expect_equal(readAsTable(marked, dec = ".")["last", "a"], 1.53)
    expect_equal(readAsTable(c(marked, "z\t0,5\t1"))["last", "a"], 1530)
    expect_equal(readAsTable(c(marked, "z\t0.5\t1"))["last", "a"], 1.53)
})

test_that("numbers that name cells are never taken for a gene", {
    body <- c("A,5,1,0,2", "B,0,0,3,2")
    x <- readAsTable(c("gene,0,0,24,24", body))
    expect_equal(dimnames(x), list(c("A", "B"), c("0", "0", "24", "24")))
    for (first in c("x,0,0,24,24", "Time,0,24,0,24", "C,0,0,1,0")) {
        expect_error(readAsTable(c(first, body)), "header = TRUE")
    }
    expect_equal(nrow(readAsTable(c("C,0,0,1,0", body), header = FALSE)), 3)
})

test_that("ids keep every digit", {
    ids <- c("112824700230101249", "007", "1234567890123456789012345", "1.10")
    lines <- paste0(c("id", ids), c(",a,b", rep(",1,2", 4)))
    expect_equal(rownames(readAsTable(lines)), ids)
    expect_equal(rownames(readAsTable(paste0(c("", 0:3), ",", lines))), ids)
})

test_that("a table whose rows are plainly cells says so", {
    path <- textFile(c("cell,A,B", "112824700230101249,1,2", "3,0,1"))
    expect_true(openFile(path)$cells_in_rows)
    expect_message(readExpression(path), "transposed = TRUE")
    totalled <- textFile(c("cell,A,B", "7.0,1,2", "3.0,0,1", "Total,1,3"))
    expect_true(suppressMessages(openFile(totalled))$cells_in_rows)
    lines <- sub("gene", "cell", FILE_LINES)
    expect_identical(openFile(textFile(lines))$cells_in_rows, NA)
})

test_that("BD Rhapsody's table gives a map of cells, from genes alone", {
    x <- as.matrix(SIM$counts)
    rownames(x) <- sprintf("G%d|NM_%06d.1|Reference_end", 1:150, 1:150)
    colnames(x) <- 1000 + 37 * (1:120)
    tags <- rbind(`CD3:SK7|CD3E|AHS0033|pAbO` = 900 * (1:120 %% 3), x)
    write <- function(corner) {
        textFile(c(
            "####", "## Sample: one", "####",
            paste(c(corner, rownames(tags)), collapse = ","),
            paste0(colnames(x), ",", apply(tags, 2, paste, collapse = ","))
        ))
    }
    expected <- quickFit(x)$embedding
    fit <- function(...) suppressMessages(quickFit(...))$embedding
    for (corner in c("Cell_Index", "cell_label", "Cell Barcode", "spot_id")) {
        path <- write(corner)
        expect_error(fit(path), "transposed = TRUE")
        expect_identical(fit(path, transposed = TRUE), expected)
        expect_equal(as.matrix(readQuietly(path)), t(x))
        expect_error(fit(readQuietly(path)), "transposed = TRUE")
    }
    # Under an unknown heading, each error's advice leads on to the same map.
    path <- write("Zelle")
    expect_error(fit(path), "gene_column = 1.*transposed = TRUE")
    expect_error(fit(path, gene_column = 1), "transposed = TRUE")
    expect_identical(fit(path, gene_column = 1, transposed = TRUE), expected)
})
