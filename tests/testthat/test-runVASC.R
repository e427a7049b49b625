QUICK <- vascControl(max_epochs = 8)
EXPECTED <- vasc(SIM$counts, seed = 1, control = QUICK)$embedding

run <- function(object, ...) runVASC(object, ..., seed = 1, control = QUICK)

simulatedExperiment <- function() {
    skip_if_not_installed("SingleCellExperiment")
    SingleCellExperiment::SingleCellExperiment(
        list(logcounts = logNormalise(SIM$counts), counts = SIM$counts),
        colData = data.frame(label = SIM$cells$label, plate = rep(1:2, 60))
    )
}

simulatedSeurat <- function() {
    skip_if_not_installed("SeuratObject")
    object <- SeuratObject::CreateSeuratObject(SIM$counts)
    object$label <- SIM$cells$label
    object$plate <- rep(c("a", "b"), 60)
    object
}

test_that("a SingleCellExperiment goes through plotting and clustering", {
    sce <- run(simulatedExperiment())
    expect_identical(SingleCellExperiment::reducedDim(sce, "VASC"), EXPECTED)
    expect_identical(calculateVASC(sce, seed = 1, control = QUICK), EXPECTED)
    some <- sce[, 1:30]
    expect_identical(predict(getVASC(some), some), EXPECTED[1:30, ])
    skip_if_not_installed("scater")
    drawn <- scater::plotReducedDim(sce, "VASC", colour_by = "label")
    expect_equal(ggplot2::layer_data(drawn)$x, unname(EXPECTED[, 1]))
    skip_if_not_installed("bluster")
    clusters <- bluster::clusterRows(EXPECTED, bluster::NNGraphParam(k = 20))
    expect_equal(sum(apply(table(clusters, sce$label), 1, max)), 120)
})

test_that("scater's arguments choose the values", {
    sce <- simulatedExperiment()
    logs <- run(sce, assay.type = "logcounts", name = "logs")
    fit <- getVASC(logs, "logs")
    expect_true(fit$logged)
    expect_identical(predict(fit, sce), fit$embedding)
    expect_identical(getVASC(run(sce, exprs_values = "logcounts")), fit)
    expect_error(getVASC(logs), "no model named \"VASC\"")
    expect_error(run(sce, assay.type = "tpm"), "\"logcounts\", \"counts\"")
    expect_equal(getVASC(run(sce, batch = "plate"))$model$batches, c("1", "2"))
    expect_error(run(sce, batch = "donor"), "\"label\", \"plate\"")
    outer <- sce[1:5, ]
    SingleCellExperiment::altExp(outer, "all") <- sce
    expect_identical(getVASC(run(outer, altexp = "all"))$embedding, EXPECTED)
})

test_that("a SummarizedExperiment gives counts before scaled values", {
    skip_if_not_installed("SingleCellExperiment")
    make <- SummarizedExperiment::SummarizedExperiment
    se <- make(list(scaled = SIM$counts - 1, counts = SIM$counts))
    expect_identical(SingleCellExperiment::reducedDim(run(se)), EXPECTED)
    expect_identical(getVASC(run(make(SIM$counts)))$embedding, EXPECTED)
    expect_error(run(SIM$counts), "calculateVASC")
})

test_that("a Seurat object gets a reduction and keeps its model", {
    object <- run(simulatedSeurat())
    expect_equal(SeuratObject::Key(object[["vasc"]]), "VASC_")
    map <- SeuratObject::Embeddings(object, "vasc")
    expect_identical(unname(map), unname(EXPECTED))
    some <- object[, 1:30]
    expect_identical(predict(getVASC(some), some), EXPECTED[1:30, ])
    other <- run(object,
        features = rownames(object)[1:90], batch = "plate", assay = "RNA",
        reduction.name = "part", reduction.key = "PART_"
    )
    expect_lte(sum(getVASC(other, "part")$model$role >= 0), 90)
    expect_error(run(object, assay = "ADT"), "`assay`")
})

test_that("a normalised Seurat object goes through plotting and clustering", {
    skip_if_not_installed("Seurat")
    object <- Seurat::NormalizeData(simulatedSeurat(), verbose = FALSE)
    object <- run(Seurat::ScaleData(object, verbose = FALSE))
    drawn <- Seurat::DimPlot(object, reduction = "vasc", combine = FALSE)[[1]]
    expect_equal(ggplot2::layer_data(drawn)$x, unname(EXPECTED[, 1]))
    object <- Seurat::FindNeighbors(
        object, reduction = "vasc", dims = 1:2, verbose = FALSE
    )
    edges <- Matrix::summary(as(object[["RNA_nn"]], "dgCMatrix"))
    expect_gt(mean(object$label[edges$i] == object$label[edges$j]), 0.99)
    expect_message(logs <- run(object, layer = "data"), "logs already")
    expect_true(getVASC(logs)$logged)
    expect_error(run(object, slot = "scale.data"), "look scaled")
})

test_that("Seurat 5's split layers give the counts of every cell", {
    skip_if_not_installed("SeuratObject", "5.0.0")
    object <- simulatedSeurat()
    object[["RNA"]] <- split(object[["RNA"]], f = object$plate)
    expect_length(SeuratObject::Layers(object), 2)
    expect_identical(getVASC(run(object))$embedding, EXPECTED)
})

test_that("a missing package is named with the way to install it", {
    expect_error(
        needPackage("absentPackage", "for this"),
        "BiocManager::install(\"absentPackage\")", fixed = TRUE
    )
    class <- structure("Thing", package = "absentPackage")
    expect_error(vasc(asS4(structure(list(), class = class))), "absentPackage")
})
