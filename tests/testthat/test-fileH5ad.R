test_that("counts come first, then an unscaled X, then raw", {
    x <- fileMatrix()
    dense <- unname(as.matrix(x))
    raw <- list("raw/X" = rbind(dense, 1))
    path <- h5adFile(x, more = c(raw, list("layers/counts" = 2 * dense)))
    expect_message(file <- openFile(path), "layers/counts")
    expect_false(file$logged)
    expect_identical(readQuietly(path), 2 * x)
    expect_identical(readQuietly(path, layer = "X"), x)
    expect_error(readExpression(path, layer = "a"), "\"X\", \"raw\", \"counts")

    expect_message(file <- openFile(h5adFile(x, more = raw)), "Reading X")
    expect_identical(file$logged, NA)
    for (layout in c("dense", "csr")) {
        path <- h5adFile(-x, layout, raw)
        expect_message(read <- readExpression(path), "raw/X")
        expect_equal(unname(as.matrix(read)), raw[[1]])
        expect_error(readExpression(h5adFile(-x, layout)), "look scaled")
    }
})

test_that("gene ids and categorical feature types are used", {
    path <- h5adFile(fileMatrix(), more = under(
        "var",
        gene_ids = c("E1", "A1", "E2"), "feature_types/codes" = c(1L, 0L, 1L),
        "feature_types/categories" = c("Antibody Capture", "Gene Expression")
    ))
    expect_equal(readQuietly(path, use_ids = TRUE)[, 1], c(E1 = 1200, E2 = 5))
})

test_that("a column of modalities tells genes from peaks", {
    x <- fileMatrix()
    path <- h5adFile(x, more = list("var/modality" = c("GEX", "ATAC", "GEX")))
    expect_identical(readQuietly(path), x[-2, ])
})

test_that("the layouts that anndata writes agree", {
    skip_if_not_installed("rhdf5")
    path <- sharedPath("formats", "anndataR_example.h5ad")
    for (layer in c("csc_counts", "dense_counts")) {
        expect_identical(readQuietly(path, layer = layer), readQuietly(path))
    }
})

test_that("symbols are found beside an index of ids, and the other way round", {
    x <- fileMatrix()
    ids <- c("E1", "E2", "E3")
    path <- h5adFile(`rownames<-`(x, ids), more = under(
        "var", "feature_name/codes" = c(1L, -1L, 0L),
        "feature_name/categories" = c("Sox2", "Actb")
    ))
    expect_equal(rownames(readQuietly(path)), c("Actb", "E2", "Sox2"))
    expect_equal(rownames(readQuietly(path, use_ids = TRUE)), ids)
    # CellBender's labels.
    path <- h5adFile(x, more = under(
        "var", gene_id = ids,
        feature_type = c("Gene Expression", "Peaks", "Gene Expression")
    ))
    expect_identical(readQuietly(path), x[-2, ])
    expect_equal(rownames(readQuietly(path, use_ids = TRUE)), ids[-2])
})

test_that("anndata 0.6's tables give symbols, ids and types", {
    x <- fileMatrix()
    path <- hdf5File(list(
        X = unname(as.matrix(x)), obs = data.frame(index = colnames(x)),
        var = data.frame(
            index = rownames(x), gene_ids = c("E1", "A1", "E2"),
            feature_types = c(1L, 0L, 1L)
        ),
        "uns/feature_types_categories" = c("Peaks", "Gene Expression")
    ))
    expect_identical(readQuietly(path), x[-2, ])
    expect_equal(rownames(readQuietly(path, use_ids = TRUE)), c("E1", "E2"))
})

test_that("what write_elem() leaves is read", {
    x <- fileMatrix()
    dense <- unname(as.matrix(x))
    # Its empty X and raw are datasets, and the object may be in a group.
    parts <- list(X = 0, raw = 0, "layers/umis" = dense)
    parts[c("obs/_index", "var/_index")] <- rev(dimnames(x))
    expect_identical(readQuietly(hdf5File(parts)), x)
    names(parts) <- paste0("adata/", names(parts))
    expect_identical(readQuietly(hdf5File(parts)), x)
    expect_identical(readQuietly(hdf5File(list(X = dense))), withoutNames(x))
})

test_that("single bytes and logical values are numbers", {
    path <- hdf5File(list(X = matrix(as.raw(c(0, 200, 3, 0)), 2)))
    expect_equal(as.vector(readQuietly(path)), c(0, 200, 3, 0))
    # rhdf5 cannot write h5py's logicals, so a column of them stands in.
    file <- localHdf5(sharedPath("formats", "anndataR_example.h5ad"))
    values <- h5Runs(file, "obs/Bool/values", 1, 3)
    expect_equal(cpp_sparse_from_runs(0:2, 3, values, 0:2)[, 1], c(0, 1, 1))
})

test_that("what concat() leaves gives every gene, and distinct cells", {
    x <- fileMatrix()
    colnames(x) <- c("AAAC-1", "AAAG-1", "AAAC-1")
    path <- h5adFile(x, "csr", under(
        "var", "feature_types/codes" = c(0L, -1L, 1L),
        "feature_types/categories" = c("Gene Expression", "Antibody Capture"),
        "gene_ids/codes" = c(0L, -1L, 1L), "gene_ids/categories" = c("E1", "A1")
    ))
    expect_match(capture_messages(openFile(path)), "repeated", all = FALSE)
    colnames(x)[3] <- "AAAC-1.1"
    expect_identical(readQuietly(path), x[1:2, ])
    expect_equal(rownames(readQuietly(path, use_ids = TRUE)), c("E1", "nan"))
})

# As MuData writes it, behind a block of its own. `...` names the modalities.
h5muFile <- function(..., more = list()) {
    parts <- Map(function(x, name) {
        under(
            paste0("mod/", name), X = unname(as.matrix(x)),
            "obs/_index" = colnames(x), "var/_index" = rownames(x)
        )
    }, list(...), names(list(...)))
    path <- hdf5File(c(do.call(c, unname(parts)), more))
    block <- c(charToRaw("MuData (format-version=0.1.0)"), raw(512))[1:512]
    writeBin(c(block, readBin(path, "raw", file.size(path))), path)
    path
}

test_that("an .h5mu gives its RNA, or the modality that is asked for", {
    x <- fileMatrix()
    expect_identical(readQuietly(h5muFile(adt = 2 * x, RNA = x)), x)
    expect_identical(readQuietly(h5muFile(gex = x, prot = 2 * x)), x)
    expect_identical(readQuietly(h5muFile(cells = x)), x)
    path <- h5muFile(a = 2 * x, b = x)
    expect_error(readExpression(path), "`modality` must be one of \"a\", \"b\"")
    expect_identical(readQuietly(path, modality = "b"), x)
    expect_error(readExpression(h5adFile(x), modality = "b"), "no modality")
})

test_that("an .h5mu's shared annotation is matched to the RNA's cells", {
    path <- h5muFile(rna = fileMatrix(), more = list(
        "obs/_index" = c("c3", "c9", "c1", "c2"), "obs/donor" = c(3, 9, 1, 2),
        "mod/rna/obs/plate" = c("p", "q", "p")
    ))
    annotation <- suppressMessages(openFile(path))$annotation
    expect_equal(annotation("donor"), 1:3)
    expect_equal(annotation("plate"), c("p", "q", "p"))
    expect_error(annotation("day"), "\"plate\".*\"donor\"")
})
