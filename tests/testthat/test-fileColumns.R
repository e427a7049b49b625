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

test_that("annotations under any name are refused until they are settled", {
    x <- randomCounts(40, 12)
    frame <- data.frame(gene = rownames(x), as.matrix(x), row.names = NULL)
    odd <- list(number = 5000 + 37 * (1:40), share = (1:40 %% 8) / 8)
    for (column in odd) {
        for (after in c(1, 13)) {
            wider <- data.frame(append(frame, list(odd = column), after))
            utils::write.csv(wider, path <- tempfile(), row.names = FALSE)
            expect_error(readExpression(path), "leave_out = \"odd\"")
            expect_identical(readQuietly(path, leave_out = "odd"), x)
            expect_equal(ncol(readQuietly(path, leave_out = character())), 13)
            expect_error(frameToSparse(wider), "\"odd\" is unlike")
        }
    }
    expect_error(readExpression(path, leave_out = "od"), "no \"od\"")
    lines <- c("gene,code,kind,a,b", "A,7,x,1,0", "B,7,y,2,0")
    expect_error(readAsTable(lines), "leave_out = \"code\"")
    lines <- c("gene,a,b,Mean,Max", "A,1,0,0.5,1", "B,2,2,2,2")
    expect_error(readAsTable(lines), "leave_out = \"Max\"")
})

test_that("cells in rows lose their annotations, and keep genes named alike", {
    x <- readAsTable(c(
        "barcode,nCount_RNA,percent.mt,IDS,GC,MAX,y,row,cluster",
        "AAAC,9,0.5,1,2,3,1,2,4", "AAAG,1,0,0,0,1,0,0,2"
    ))
    expect_equal(colnames(x), c("IDS", "GC", "MAX", "y", "row"))
})

test_that("no real gene is taken for an annotation, or a real cell doubted", {
    for (name in c("pbmc3k", "han_mouse_bladder", "darmanis")) {
        x <- sharedSet(name)$expr[, 1:60]
        expect_false(any(isOtherLabel(rownames(x))))
        top <- x[order(-Matrix::rowSums(x))[1:300], ]
        for (part in list(x, top, Matrix::t(top), log1p(Matrix::t(top)))) {
            frame <- as.data.frame(as.matrix(part))
            expect_equal(dim(frameToSparse(frame)), dim(part))
        }
    }
})
