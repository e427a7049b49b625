test_that("every form of a matrix gives the same map", {
    withr::local_seed(1)
    forms <- list(
        as.matrix, function(x) as.data.frame(as.matrix(x)),
        function(x) as(x, "TsparseMatrix"), function(x) as(x, "RsparseMatrix"),
        function(x) as(x, "denseMatrix"),
        function(x) `storage.mode<-`(as.matrix(x), "integer"),
        function(x) data.frame(id = rownames(x), as.matrix(x), row.names = NULL)
    )
    if (requireNamespace("DelayedArray", quietly = TRUE)) {
        forms <- c(forms, DelayedArray::DelayedArray, function(x) {
            DelayedArray::DelayedArray(as.matrix(x))
        })
    }
    for (i in 1:4) {
        x <- randomCounts(sample(5:200, 1), sample(8:90, 1), runif(1), i)
        fitWith <- if (i %% 2 == 0) quickFit else paperFit
        expected <- fitWith(x)$embedding
        expect_true(all(is.finite(expected)))
        for (form in forms) {
            expect_identical(fitWith(form(x))$embedding, expected)
            turned <- fitWith(form(Matrix::t(x)), transposed = TRUE)
            expect_identical(turned$embedding, expected)
        }
    }
})

test_that("stored zeros, symmetric storage and files change nothing", {
    x <- SIM$counts
    x@x[seq(1, length(x@x), by = 3)] <- 0
    expect_identical(quickFit(x), quickFit(Matrix::drop0(x)))
    square <- Matrix::forceSymmetric(unnamed(SIM$counts[1:120, ]))
    expect_identical(
        quickFit(square)$embedding, quickFit(as.matrix(square))$embedding
    )
    path <- withr::local_tempfile(fileext = ".csv")
    write.csv(as.matrix(SIM$counts), path)
    expect_identical(quickFit(path)$embedding, quickFit()$embedding)
})

test_that("fractional values are accepted like counts", {
    x <- as.matrix(SIM$counts)
    for (total in c(1e6, 1)) {
        fit <- vasc(sweep(x, 2, total / colSums(x), `*`), seed = 1)
        expect_false(fit$logged)
        expect_gt(nearestAgreement(fit$embedding, SIM$cells$label), 0.95)
    }
})

test_that("values next to nothing, as FPKM has them, are accepted", {
    x <- as.matrix(SIM$counts)
    for (fitWith in list(quickFit, paperFit)) {
        for (tiny in c(1e-30, 1e-200)) {
            fit <- fitWith(rbind(x, tiny))
            expect_true(all(is.finite(fit$embedding)))
            novelty <- predict(fit, rbind(x, tiny), type = "novelty")
            expect_lt(abs(median(novelty)), 1)
        }
    }
})

test_that("logs are never logged twice, and their base cancels", {
    x <- as.matrix(SIM$counts)
    expect_message(fit <- paperFit(log1p(x)), "logs already.*values")
    expect_true(fit$logged)
    expected <- paperFit(x, settings = list(per_million = FALSE))$embedding
    expect_equal(fit$embedding, expected, tolerance = 1e-3)
    tens <- paperFit(log10(1 + x), logged = TRUE)
    expect_equal(tens$embedding, expected, tolerance = 1e-3)
    expect_false(paperFit(log1p(x), logged = FALSE)$logged)
})

test_that("bad values are errors that name the first gene and cell", {
    for (fitWith in list(quickFit, paperFit)) {
        for (value in c(NA, NaN, Inf, -Inf, 1e300)) {
            x <- as.matrix(SIM$counts)
            x[c(7, 9), c(3, 50)] <- value
            expect_error(fitWith(x), "\"gene7\" is .* \"cell3\".*finite")
        }
        scaled <- scale(as.matrix(SIM$counts))
        expect_error(fitWith(scaled), "look scaled.*Pass counts")
    }
    expect_error(quickFit(unnamed(x)), "Gene 7 is .* cell 3")
    frame <- as.data.frame(as.matrix(SIM$counts))
    frame$note <- "a"
    expect_error(quickFit(frame), "Column \"note\"")
    expect_error(quickFit(as.matrix(frame)), "character matrix")
    expect_error(quickFit(x[, 1]), "drop = FALSE")
    expect_error(quickFit(list(1)), "`x` must be")
    expect_error(quickFit(matrix(1:5, 5, 9)), "same profile")
})

test_that("empty cells are an error whose line of R removes them", {
    x <- SIM$counts
    x[, c(4, 90)] <- 0
    expect_error(paperFit(x), "\"cell4\", \"cell90\"")
    path <- withr::local_tempfile(fileext = ".csv")
    write.csv(as.matrix(x), path)
    forms <- list(x, path, read.csv(path))
    if (requireNamespace("SingleCellExperiment", quietly = TRUE)) {
        forms <- c(forms, SingleCellExperiment::SingleCellExperiment(list(x)))
    }
    cellsLeft <- function(x, subset_row = NULL, ...) {
        said <- conditionMessage(expect_error(
            quickFit(x, subset_row = subset_row, ...), "\"cell4\", \"cell90\""
        ))
        eval(str2lang(sub(".*Remove them with ", "", said)))
        nrow(quickFit(x, subset_row = subset_row, ...)$embedding)
    }
    for (form in forms) expect_equal(cellsLeft(form), 118)
    expect_equal(cellsLeft(Matrix::t(x), transposed = TRUE), 118)
    x[1:90, 1] <- 0
    expect_equal(cellsLeft(x, subset_row = 1:90), 117)
})

test_that("genes that are zero everywhere change nothing", {
    zeros <- matrix(0, 9, 120, dimnames = list(letters[1:9], NULL))
    fit <- quickFit(rbind(SIM$counts[1:5, ], zeros, SIM$counts[-(1:5), ]))
    expect_identical(unname(fit$embedding), unname(quickFit()$embedding))
    expect_true(all(predict(fit, type = "expression", genes = "a") == 0))
})

test_that("subset_row takes any index, and depth comes from all genes", {
    fit <- quickFit(subset_row = 1:80)
    expect_identical(quickFit(subset_row = paste0("gene", 80:1)), fit)
    expect_identical(quickFit(subset_row = 1:150 <= 80), fit)
    expect_equal(fit$model$scale$depth, median(Matrix::colSums(SIM$counts)))
    expect_error(quickFit(subset_row = "nope"), "not in the data: \"nope\"")
    expect_error(predict(fit, type = "expression", genes = 99), "\"gene99\"")
})

test_that("a matrix that is the wrong way round is called so", {
    x <- Matrix::t(SIM$counts)
    expect_error(quickFit(x, batch = SIM$cells$label), "transposed")
    expect_error(quickFit(x, subset_row = "gene1"), "transposed")
    expect_error(predict(quickFit(), x), "transposed")
    expect_error(predict(quickFit(), unnamed(x)), "transposed")
    expect_error(rankGenes(quickFit(), x), "transposed")
    colnames(x) <- sprintf("ENSG%011d", 1:150)
    expect_error(quickFit(x), "transposed")
    expect_s3_class(quickFit(x, transposed = TRUE), "vasc")
})

test_that("tiny data give a map, down to the stated minimum", {
    for (shape in list(c(2, 4), c(2, 60), c(60, 4), c(3, 5), c(17, 9))) {
        x <- randomCounts(shape[1], shape[2], 0.9)
        for (k in c(1, 3)) {
            fit <- vasc(x, ncomponents = k, seed = 1)
            expect_equal(dim(fit$embedding), c(shape[2], k))
            expect_true(all(is.finite(predict(fit, x, type = "novelty"))))
        }
    }
    expect_error(quickFit(SIM$counts[, 1:3]), "at least 2 genes and 4 cells")
    expect_error(quickFit(subset_row = 1), "at least 2 genes")
    expect_error(quickFit(SIM$counts[, 0]), "no cells")
})

test_that("repeated or absent names work by position", {
    x <- SIM$counts
    expected <- unname(quickFit()$embedding)
    rownames(x)[2] <- "gene1"
    for (form in list(x, unnamed(x))) {
        fit <- quickFit(form)
        expect_identical(unname(predict(fit, form)), expected)
        expect_equal(nrow(rankGenes(fit, form)), 150)
    }
    expect_error(predict(quickFit(x), x[150:1, ]), "\"gene1\" name more than")
    expect_error(quickFit(x, subset_row = c("gene1", "gene3")), "more than")
})

test_that("a huge, very sparse matrix is never made dense", {
    # Dense, this would take 96 GB.
    withr::local_seed(1)
    n <- 30000
    type <- rep(0:1, n / 2)
    rows <- rep(type, each = 20) * 200 + sample(200, 20 * n, replace = TRUE)
    x <- Matrix::sparseMatrix(
        rows * 1000, rep(seq_len(n), each = 20), x = 1, dims = c(4e5, n)
    )
    fit <- quickFit(x, settings = list(max_cells = 2000, block_size = 10000))
    expect_gt(abs(cor(fit$embedding[, 1], type)), 0.95)
    expect_identical(predict(fit, x, block_size = 10000), fit$embedding)
    expect_equal(
        sum(!is.na(rankGenes(fit, x, block_size = 1e4)$rho_VASC1)), 400
    )
    expect_error(predict(fit, x, type = "expression"), "needs 96 GB")
})

test_that("requests past the limits are refused at once", {
    empty <- function(...) Matrix::sparseMatrix(1, 1, x = 1, dims = c(...))
    expect_error(vasc(empty(3e6, 10)), "limits are 2,000,000 genes")
    expect_error(
        vasc(empty(2e6, 10), recipe = "paper", n_runs = 1000),
        "needs [0-9,.]+ GB of memory"
    )
    deep <- asSource(SIM$counts)
    expect_error(checkCellsFit(deep, 1e12), "needs [0-9,.]+ GB.*max_cells")
})

test_that("sparse matrices with broken slots are errors", {
    fit <- quickFit()
    breakages <- list(
        i = function(v) replace(v, 5, 1e6L), i = function(v) replace(v, 1, -3L),
        i = rev, i = function(v) v[1:9], i = function(v) replace(v, 8, NA),
        p = function(v) replace(v, 3, 1e8L), p = rev, p = function(v) v[1:9],
        x = function(v) v[1:9], x = as.integer, Dim = function(v) v + c(0L, 9L),
        Dim = function(v) v - c(90L, 0L)
    )
    for (k in seq_along(breakages)) {
        x <- unnamed(SIM$counts)
        name <- names(breakages)[k]
        slot(x, name, check = FALSE) <- breakages[[k]](slot(x, name))
        expect_error(quickFit(x), "damaged")
        expect_error(quickFit(x, transposed = TRUE))
        expect_error(predict(fit, x))
        expect_error(rankGenes(fit, x))
    }
})

test_that("new data may have no cells", {
    fit <- quickFit()
    none <- SIM$counts[, 0]
    for (form in list(none, as.matrix(none), unnamed(none))) {
        expect_equal(dim(predict(fit, form)), c(0, 2))
    }
    expect_equal(dim(predict(fit, none, "expression", genes = 1:3)), c(3, 0))
    expect_length(predict(fit, none, "novelty"), 0)
    expect_equal(nrow(transferLabels(fit, none, SIM$cells$label)), 0)
})

test_that("a SparseArray is read through its own subsetting and coercion", {
    skip_if(isClass("SparseArray"), "the real class is loaded")
    where <- globalenv()
    setClass("SparseArray", representation(x = "ANY"), where = where)
    withr::defer(removeClass("SparseArray", where))
    methods <- list(
        dim = function(x) dim(x@x), dimnames = function(x) dimnames(x@x),
        `[` = function(x, i, j, ..., drop) new("SparseArray", x = x@x[, j])
    )
    for (name in names(methods)) {
        setMethod(name, "SparseArray", methods[[name]], where = where)
    }
    setAs("SparseArray", "dgCMatrix", function(from) from@x, where = where)
    source <- asSource(new("SparseArray", x = SIM$counts))
    expect_equal(valuesIn(source), as.matrix(SIM$counts))
})

test_that("a COO_SparseMatrix, which cannot be sliced, is converted whole", {
    where <- globalenv()
    class <- "COO_SparseMatrix"
    skip_if(isClass(class), "the real class is loaded")
    setClass(class, representation(x = "ANY"), where = where)
    withr::defer(removeClass(class, where))
    setAs(class, "dgCMatrix", function(from) from@x, where = where)
    x <- as.matrix(SIM$counts)
    expect_equal(valuesIn(asSource(new(class, x = SIM$counts))), x)
    turned <- new(class, x = Matrix::t(SIM$counts))
    expect_equal(valuesIn(asSource(turned, transposed = TRUE)), x)
})

test_that("a data frame's ids and totals are never taken for cells", {
    x <- as.matrix(SIM$counts)
    expected <- unname(quickFit()$embedding)
    frames <- list(
        data.frame(gene_id = 1000L + 1:150, x, row.names = NULL),
        data.frame(X = 1:150, gene = rownames(x), x, row.names = NULL),
        data.frame(x, Total = rowSums(x))
    )
    for (frame in frames) {
        fit <- suppressMessages(quickFit(frame))
        expect_identical(unname(fit$embedding), expected)
    }
})

test_that("a file gives its annotation, and the layer that a model knows", {
    skip_if_not_installed("rhdf5")
    path <- withr::local_tempfile(fileext = ".loom")
    x <- as.matrix(SIM$counts)
    plate <- rep(c("a", "b"), 60)
    rhdf5::h5createFile(path)
    for (group in c("layers", "row_attrs", "col_attrs")) {
        rhdf5::h5createGroup(path, group)
    }
    content <- list(
        matrix = t(x), `layers/spliced` = t(x[, 120:1]),
        `row_attrs/Gene` = rownames(x), `col_attrs/CellID` = colnames(x),
        `col_attrs/plate` = plate, `col_attrs/share` = 1:120 / 120
    )
    for (name in names(content)) rhdf5::h5write(content[[name]], path, name)
    suppressMessages({
        source <- asSource(path)
        fit <- quickFit(path, layer = "spliced")
        expect_identical(predict(fit, path), fit$embedding)
        expect_error(quickFit(path, transposed = TRUE), "drop `transposed")
        expect_error(quickFit(path, prefer = "X"), "Unknown argument")
    })
    expect_equal(asBatch("plate", path, source)$plate, factor(plate))
    expect_equal(asCovariates("share", path, source)[, 1], 1:120 / 120)
    expect_error(asBatch("lab", path, source), "\"lab\"")
})
