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

test_that("entries may come in any order, twice, or as zeros", {
    read <- function(kind, ..., n_threads = 1) {
        lines <- c(paste("%%MatrixMarket matrix coordinate", kind), ...)
        as.vector(readExpression(
            folderWith(a.mtx = lines), n_threads = n_threads
        ))
    }
    mixed <- c("3 2 6", "2 2 1", "3 1 4", "1 2 0", "3 2 .5", "2 2 2", "1 1 7")
    for (n_threads in 1:2) {
        found <- read("real general", mixed, n_threads = n_threads)
        expect_equal(found, c(7, 0, 4, 0, 3, 0.5))
    }
    expect_equal(read("pattern general", "2 1 1", "2\t1"), 0:1)
    expect_equal(read("real symmetric", "2 2 1", "2 1 3"), c(0, 3, 3, 0))
    expect_equal(read("real general", "2 1 0"), c(0, 0))
    for (entry in c("3 1 1", "1 2 1", "0 1 1", "1.5 1 1", "1 1")) {
        expect_error(read("real general", "2 1 1", entry), "damaged")
    }
    expect_error(read("complex general", "1 1 1", "1 1 1 1"), "of numbers")
})

test_that("the filtered matrix is taken from a pipeline's folder", {
    layouts <- list(
        c("raw_feature_bc_matrix", "filtered_feature_bc_matrix"),
        c("raw", "filtered"), c("DGE_unfiltered", "DGE_filtered"),
        paste0("outs/", c("raw", "filtered"), "_gene_bc_matrices/hg19")
    )
    for (folders in layouts) {
        root <- tempfile()
        raw <- file.path(root, folders[1])
        folderWith(matrix.mtx = fileMatrix(), folder = raw)
        tenxFolder(file.path(root, folders[2]))
        expect_match(capture_messages(x <- readExpression(root))[1], folders[2])
        expect_equal(sum(x), 12)
    }
    samples <- folderWith(
        "a/raw/matrix.mtx" = fileMatrix(),
        "b/filtered/matrix.mtx" = fileMatrix()
    )
    expect_error(readExpression(samples), "several matrices")

    outs <- folderWith("raw_feature_bc_matrix/matrix.mtx" = 2 * fileMatrix())
    h5 <- file.path(outs, "filtered_feature_bc_matrix.h5")
    file.copy(tenxFile(fileMatrix()), h5)
    expect_identical(readQuietly(outs), fileMatrix())
})
