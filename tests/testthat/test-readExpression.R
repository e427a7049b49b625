test_that("real files have their known size and sum", {
    skip_if_not_installed("rhdf5")
    known <- list(
        cellranger_v2 = c(343, 12, 12),
        cellranger_v3 = c(507, 1107, 41549),
        cellranger_v3_multitype = c(3, 5, 5610),
        "10x_v2.h5" = c(343, 12, 12),
        "10x_v3.h5" = c(507, 1107, 41549),
        pbmc68k_reduced_legacy.h5ad = c(765, 700, 319044.24),
        pbmc68k_reduced_new.h5ad = c(765, 700, 319044.24),
        zellkonverter_example.h5ad = c(459, 200, 610126),
        brainlarge.h5ad = c(720, 70, 38735),
        anndataR_example.h5ad = c(100, 50, 9805),
        L1_DRG_20_example.loom = c(20, 20, 1039),
        mpfc_starmap.loom = c(158, 3704, 1616247),
        sc_dropseq.count.csv.gz = c(15127, 225, 5830998),
        pbmc_raw.txt = c(230, 80, 19633),
        GSM1657871_1772078217.C03.csv.gz = c(22085, 1, 663063),
        featureCounts.txt = c(1378, 6, 729379),
        kallisto = c(17, 278, 90),
        alevin_fry = c(4, 4, 68),
        # A table keeps its layout, and this one has cells in rows.
        merscope_cell_by_gene.csv = c(1058, 88, 74469),
        cellxgene.h5ad = c(2000, 500, 859978),
        cellbender.h5 = c(17506, 3651, 197695)
    )
    for (name in names(known)) {
        x <- readQuietly(sharedPath("formats", name))
        expect_s4_class(x, "dgCMatrix")
        expect_equal(c(dim(x), round(sum(x), 2)), known[[name]], label = name)
    }
    # The file with two genomes needs an argument, and has a test of its own.
    expect_setequal(
        list.files(sharedPath("formats")),
        c(names(known), "10x_v2_two_genomes.h5", "SOURCES.txt")
    )
})

test_that("real files from BD Rhapsody, MuData and concat() are read", {
    skip_if_not_installed("rhdf5")
    known <- list(
        bd_rhapsody.csv.gz = c(493, 461, 753246),
        citeseq.h5mu = c(2000, 500, 493872),
        concatenated.h5ad = c(60, 40, 2199)
    )
    for (name in names(known)) {
        x <- readQuietly(sharedPath("open_formats", name))
        expect_equal(c(dim(x), sum(x)), known[[name]], label = name)
    }
})

test_that("a Zarr store is refused as one", {
    stores <- c(
        folderWith(.zgroup = "{}"), folderWith(zarr.json = "{}"),
        folderWith("X/0" = "", folder = tempfile(fileext = ".zarr")),
        textFile("PK", tempfile(fileext = ".zarr.zip"))
    )
    for (path in stores) expect_error(readExpression(path), "Zarr.*write_h5ad")
})

test_that("a table in memory is handed over whole or by cells", {
    file <- openFile(textFile(FILE_LINES))
    x <- fileMatrix()
    expect_identical(
        file[c("dim", "dimnames", "on_disk", "logged")],
        list(dim = dim(x), dimnames = dimnames(x), on_disk = FALSE, logged = NA)
    )
    expect_identical(file$read(1:3), x)
    expect_identical(file$read(2L), x[, 2, drop = FALSE])
})

test_that("a path is only ever a file's name", {
    withr::local_dir(withr::local_tempdir())
    expect_error(readExpression("touch made"), "no file or folder")
    expect_error(readExpression("http://127.0.0.1:1/a"), "no file or folder")
    for (name in c("touch made", "stdin")) {
        textFile(FILE_LINES, file.path(".", name))
        expect_identical(readExpression(name), fileMatrix())
    }
    expect_false(file.exists("made"))
})

test_that("wrong arguments and formats are named", {
    path <- textFile(FILE_LINES)
    expect_error(readExpression(1), "`path` must be")
    wrong <- list(
        use_ids = NA, genome = 1, layer = "", dec = ";", header = "yes",
        gene_column = 5, leave_out = 2, n_threads = 0, modality = 1
    )
    for (name in names(wrong)) {
        expect_error(
            do.call(readExpression, c(path, wrong[name])),
            paste0("`", name, "` must be")
        )
    }
    expect_error(readExpression(textFile("PK", tempfile(fileext = ".xlsx"))),
        regexp = "as CSV"
    )
})

test_that("text is read in a fork after the parent has used threads", {
    skip_on_os("windows")
    path <- tableFile(randomCounts(3000, 400))
    x <- readExpression(path, n_threads = 2)
    job <- parallel::mcparallel(readExpression(path, n_threads = 2))
    expect_identical(parallel::mccollect(job, FALSE, timeout = 60)[[1]], x)
})
