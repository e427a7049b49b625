tenxFolder <- function(folder = tempfile(), prefix = "", quote = "") {
    dir.create(folder, recursive = TRUE)
    path <- function(name) file.path(folder, paste0(prefix, name))
    features <- c(
        "E1\tActb\tGene Expression", "A1\tSox2\tAntibody Capture",
        "E2\tActb\tGene Expression", "E3\tSox2\tGene Expression"
    )
    features <- gsub("([^\t]+)", paste0(quote, "\\1", quote), features)
    textFile(features, path("features.tsv.gz"))
    textFile(c("AAAC-1", "AAAG-1"), path("barcodes.tsv"))
    textFile(c(
        "%%MatrixMarket matrix coordinate integer general", "%", "4 2 3",
        "4 1 5", "2 1 9", "1 2 7"
    ), path("matrix.mtx"))
    folder
}

test_that("a folder gives genes only, named by symbol or id", {
    folder <- tenxFolder()
    expect_message(x <- readExpression(folder), "Antibody Capture")
    expect_equal(x[, "AAAC-1"], c(Actb_E1 = 0, Actb_E2 = 0, Sox2 = 5))
    expect_equal(
        readQuietly(folder, use_ids = TRUE)[, 2], c(E1 = 7, E2 = 0, E3 = 0)
    )
    expect_false(suppressMessages(openFile(folder))$logged)
    expect_identical(readQuietly(tenxFolder(quote = "\"")), x)
    geo <- file.path(tenxFolder(prefix = "GSM1_"), "GSM1_matrix.mtx")
    expect_identical(readQuietly(geo), x)
})

test_that("one of several genomes must be chosen", {
    root <- tempfile()
    for (genome in c("hg19", "mm10")) tenxFolder(file.path(root, genome))
    expect_error(readExpression(root), "genome = \"hg19\"")
    expect_equal(sum(readQuietly(root, genome = "mm10")), 12)

    skip_if_not_installed("rhdf5")
    path <- sharedPath("formats", "10x_v2_two_genomes.h5")
    expect_error(readExpression(path), "`genome` must be one of")
    expect_equal(sum(readExpression(path, genome = "hg19_chr21")), 12)
    expect_equal(sum(readExpression(path, genome = "another_genome")), 13)
})

test_that("a folder with a truncated or missing file is an error", {
    cuts <- c(matrix.mtx = 6, matrix.mtx = 3, barcodes.tsv = 7)
    cuts["features.tsv.gz"] <- 12
    for (k in seq_along(cuts)) {
        folder <- tenxFolder()
        cutFile(file.path(folder, names(cuts)[k]), cuts[k])
        expect_error(readExpression(folder), "truncated")
    }
    folder <- tenxFolder()
    plain <- file.path(folder, "features.tsv")
    cutFile(textFile(readLines(paste0(plain, ".gz")), plain), 5)
    expect_error(readExpression(folder), "truncated")
    folder <- tenxFolder()
    unlink(file.path(folder, "barcodes.tsv"))
    expect_error(readExpression(folder), "no barcodes.tsv")
    unlink(file.path(folder, "features.tsv.gz"))
    expect_equal(dim(readExpression(file.path(folder, "matrix.mtx"))), c(4, 2))
})

test_that("an .mtx file beyond the limits is refused from its first lines", {
    banner <- "%%MatrixMarket matrix coordinate integer general"
    read <- function(size) {
        readExpression(textFile(c(banner, size), tempfile(fileext = ".mtx")))
    }
    expect_error(read("900000000 5 1"), "the limits are")
    expect_error(read("50000 100000000 1e12"), "GB of memory")
})

test_that("an .h5 file gives genes only, named by symbol or id", {
    x <- fileMatrix()
    path <- tenxFile(
        x,
        "features/name" = c("A", "B", "A"), "features/id" = c("1", "2", "3"),
        "features/feature_type" =
            c("Gene Expression", "Antibody Capture", "Gene Expression")
    )
    expect_message(read <- readExpression(path), "Antibody Capture")
    expect_identical(read, `rownames<-`(x[-2, ], c("A_1", "A_3")))
    expect_equal(rownames(readQuietly(path, use_ids = TRUE)), c("1", "3"))
})
