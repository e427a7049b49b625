test_that("a value that is no number is named with its gene and cell", {
    for (value in c("NA", "", "Inf", "n/a", "#DIV/0!", "1.2.3")) {
        lines <- sub("12.25", value, FILE_LINES, fixed = TRUE)
        expect_error(readAsTable(lines), "gene \"nan\" in cell \"c2\"")
    }
    expect_error(readAsTable(c("g,a,b", "x,1,NA", "y,2,NA")), "cell \"b\"")
})

test_that("htseq-count's summary rows are left out", {
    path <- textFile(c("Actb\t4", "Sox2\t2", "__no_feature\t9", "ambiguous\t1"))
    expect_message(x <- readExpression(path), "__no_feature\", \"ambiguous")
    expect_equal(x[, 1], c(Actb = 4, Sox2 = 2))
})

test_that("featureCounts' annotation columns are left out", {
    path <- textFile(c(
        "Geneid\tChr\tStart\tEnd\tStrand\tLength\ta.bam\tb.bam",
        "7157\t1\t10\t90\t+\t81\t3\t0", "672\t2\t5\t50\t-\t46\t1\t2"
    ))
    expect_message(x <- readExpression(path), "\"Chr\".*\"Length\"")
    expect_equal(dimnames(x), list(c("7157", "672"), c("a.bam", "b.bam")))
    expect_equal(as.vector(x), c(3, 1, 0, 2))
})

test_that("genes are named by the first text column, or the chosen one", {
    lines <- c("id,symbol,a", "E1,Actb,1", "E2,Sox2,2")
    expect_equal(rownames(readAsTable(lines)), c("E1", "E2"))
    x <- readAsTable(lines, gene_column = 2)
    expect_equal(x[, "a"], c(Actb = 1, Sox2 = 2))
    expect_null(rownames(readAsTable(c("gene,a,b", ",1,2", ",3,4"))))
})
