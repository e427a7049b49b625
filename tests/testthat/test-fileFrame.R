test_that("a data frame gives its expression, however its rows are named", {
    x <- fileMatrix()
    values <- data.frame(as.matrix(x), row.names = NULL)
    genes <- rownames(x)
    frames <- list(
        row_names = data.frame(values, row.names = genes),
        first_column = data.frame(genes, values),
        factor = data.frame(g = factor(genes), values),
        both = data.frame(genes, values, row.names = genes),
        subset = data.frame(genes, values, row.names = c(2L, 5L, 9L)),
        numbered = data.frame(X = 1:3, genes, values),
        with_ids = data.frame(entrez_id = 7:9, values, row.names = genes),
        total = data.frame(genes, values, all = rowSums(values)),
        length = data.frame(genes, Length = c(900, 20, 5), values)
    )
    for (name in names(frames)) {
        found <- suppressMessages(frameToSparse(frames[[name]]))
        expect_identical(found, x, label = name)
    }
    expect_null(rownames(frameToSparse(values)))
    numbered <- data.frame(X = 1:6, rbind(values, values))
    expect_message(found <- frameToSparse(numbered), "\"X\"")
    expect_equal(colnames(found), colnames(x))
    expect_equal(ncol(frameToSparse(data.frame(matrix(1:90, 30)))), 3)
    expect_equal(sum(frameToSparse(data.frame(m = I(as.matrix(x))))), sum(x))
})

test_that("numeric ids name the rows with every digit, or are refused", {
    frame <- data.frame(gene_id = c(1e5, 2^53 - 1), a = 1:2, b = c(NA, 1))
    x <- frameToSparse(frame)
    expect_equal(rownames(x), c("100000", "9007199254740991"))
    expect_equal(as.vector(x), c(1, 2, NA, 1))
    frame$gene_id[2] <- 112824700230101249
    expect_error(frameToSparse(frame), "lost digits")
})

test_that("text after the first column is an error that names it", {
    frame <- data.frame(a = 1:2, note = c("x", "y"), b = 3:4)
    expect_error(frameToSparse(frame[c(3, 1, 2)]), "\"note\"")
})
