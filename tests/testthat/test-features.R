GENES_FIT <- quickFit()

# Three abundant features with a structure of their own, among the genes.
withOthers <- function(names) {
    others <- matrix(500 * (1:360 %% 7), 3, dimnames = list(names, NULL))
    rbind(others[1, , drop = FALSE], SIM$counts, others[-1, ])
}

expect_genes_only <- function(x, ...) {
    expect_message(fit <- quickFit(x, ...), "not genes")
    expect_identical(fit$embedding, GENES_FIT$embedding)
    expect_identical(modelGenes(fit$model), rownames(SIM$counts))
    expect_identical(suppressMessages(predict(fit, x, ...)), fit$embedding)
}

TAGS <- c("CD3_TotalSeqB", "CD4|CD4|AHS0032|pAbO", "Hashtag1")
TYPES <- c("Antibody Capture", rep("Gene Expression", 150), "Custom", "Peaks")

test_that("other features are known by their names, however respelled", {
    others <- c(
        TAGS, "ADT_CD19", "CD19-ADT", "CD19_PROT", "HTO_A", "HTO12", "CMO301",
        "SampleTag01_hs|stAbO", "anti-human_CD8", "IgG1_isotype_control",
        "chr1:9790-10676", "Blank-12", "NegControlProbe_00042", "NegPrb3",
        "__no_feature", "__alignment_not_unique"
    )
    asSeurat <- function(names) chartr("_|", "--", names)
    for (spell in list(identity, make.names, asSeurat)) {
        names <- spell(c("ACTB", others))
        expect_equal(names[findGeneRows(length(names), names)], "ACTB")
    }
    genes <- c(
        "ADTRP", "ADT1", "adt-1", "ADT-2", "CHTOP", "LEPROT", "CITED2", "NEGR1",
        "AB015752.1", "ab", "Prot", "CD3E", "1-Mar", "7SK", "CITE_ACGTACGTAC"
    )
    expect_true(all(findGeneRows(length(genes), genes)))
})

test_that("no real gene is taken for another feature", {
    sets <- c("pbmc3k", "deng", "darmanis", "packer_worm_embryo", "pig_airway")
    for (name in sets) {
        genes <- rownames(sharedSet(name)$expr)
        expect_true(all(findGeneRows(length(genes), genes)), label = name)
    }
})

test_that("biotypes and missing types are genes", {
    types <- c("protein_coding", "lncRNA", NA, "ADT")
    expect_equal(findGeneRows(4, NULL, types), c(TRUE, TRUE, TRUE, FALSE))
    types <- c("GEX", "anything else", NA, "")
    expect_equal(findGeneRows(4, NULL, types), c(TRUE, FALSE, TRUE, TRUE))
})

test_that("a matrix, a data frame and a file are fitted on their genes", {
    x <- withOthers(TAGS)
    expect_genes_only(x)
    expect_genes_only(t(as.matrix(x)), transposed = TRUE)
    expect_genes_only(as.data.frame(as.matrix(x)))
    expect_genes_only(tableFile(x))
    expect_genes_only(folderWith(
        matrix.mtx = x, genes.tsv = rownames(x), barcodes.tsv = colnames(x)
    ))
})

test_that("an experiment is fitted on its genes", {
    skip_if_not_installed("SingleCellExperiment")
    for (column in c("Type", "feature_types")) {
        expect_genes_only(SingleCellExperiment::SingleCellExperiment(
            list(counts = withOthers(c("CD3", "GFP", "p1"))),
            rowData = setNames(data.frame("coding", TYPES), c("type", column))
        ))
    }
})

test_that("a Seurat object is fitted on its genes", {
    skip_if_not_installed("SeuratObject")
    make <- function(x) suppressWarnings(SeuratObject::CreateSeuratObject(x))
    expect_genes_only(make(withOthers(TAGS)))
    object <- make(withOthers(c("CD3", "GFP", "p1")))
    object[["RNA"]] <- SeuratObject::AddMetaData(
        object[["RNA"]], setNames(TYPES, rownames(object)), "feature_types"
    )
    expect_genes_only(object)
})

test_that("`subset_row` counts the rows as they were given", {
    x <- withOthers(TAGS)
    expected <- quickFit(subset_row = 1:90)$embedding
    for (rows in list(1:91, 2:91, rownames(x)[1:91], 1:153 <= 91)) {
        fit <- suppressMessages(quickFit(x, subset_row = rows))
        expect_identical(fit$embedding, expected)
    }
})

test_that("a panel of antibodies alone is fitted, and read again", {
    x <- SIM$counts
    rownames(x) <- paste0("CD", 1:150, "_TotalSeqB")
    fit <- expect_silent(quickFit(x))
    expect_identical(fit$embedding, GENES_FIT$embedding)
    expect_identical(predict(fit, rbind(SIM$counts, x)), fit$embedding)
})

test_that("the line that removes empty cells looks at their genes", {
    x <- withOthers(TAGS)
    x[2:151, 5] <- 0
    said <- conditionMessage(expect_error(suppressMessages(quickFit(x))))
    eval(str2lang(sub(".*Remove them with ", "", said)))
    expect_equal(colnames(x), colnames(SIM$counts)[-5])
})
