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
