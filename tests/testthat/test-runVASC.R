QUICK_MAP <- quickFit(settings = list(max_epochs = 8))$embedding

test_that("a SingleCellExperiment goes through plotting and clustering", {
    sce <- quickRun(simulatedExperiment())
    expect_identical(SingleCellExperiment::reducedDim(sce, "VASC"), QUICK_MAP)
    expect_identical(
        calculateVASC(sce, seed = 1, control = vascControl(max_epochs = 8)),
        QUICK_MAP
    )
    some <- sce[, 1:30]
    expect_identical(predict(getVASC(some), some), QUICK_MAP[1:30, ])
    skip_if_not_installed("scater")
    drawn <- scater::plotReducedDim(sce, "VASC", colour_by = "label")
    expect_equal(ggplot2::layer_data(drawn)$x, unname(QUICK_MAP[, 1]))
    skip_if_not_installed("bluster")
    for (name in c("VASC", "VASC_latent")) {
        stored <- SingleCellExperiment::reducedDim(sce, name)
        clusters <- bluster::clusterRows(stored, bluster::NNGraphParam(k = 20))
        expect_equal(nlevels(clusters), 3)
        expect_equal(sum(apply(table(clusters, sce$label), 1, max)), 120)
    }
})

test_that("scater's arguments choose the values", {
    sce <- simulatedExperiment()
    logs <- quickRun(sce, assay.type = "logcounts", name = "logs")
    fit <- getVASC(logs, "logs")
    expect_true(fit$logged)
    expect_identical(predict(fit, sce), fit$embedding)
    expect_identical(getVASC(quickRun(sce, exprs_values = "logcounts")), fit)
    expect_error(getVASC(logs), "no model named \"VASC\"")
    expect_error(quickRun(sce, assay.type = "tpm"), "\"logcounts\", \"counts\"")
    expect_equal(
        getVASC(quickRun(sce, batch = "plate"))$embedding,
        getVASC(quickRun(sce, batch = sce$plate))$embedding
    )
    expect_error(quickRun(sce, batch = "donor"), "\"label\", \"plate\"")
    outer <- sce[1:5, ]
    SingleCellExperiment::altExp(outer, "all") <- sce
    fit <- getVASC(quickRun(outer, altexp = "all"))
    expect_identical(fit$embedding, QUICK_MAP)
    expect_identical(predict(fit, outer), QUICK_MAP)
    expect_identical(predict(fit, sce), QUICK_MAP)
})

test_that("a SummarizedExperiment gives counts before scaled values", {
    skip_if_not_installed("SingleCellExperiment")
    make <- SummarizedExperiment::SummarizedExperiment
    se <- make(list(scaled = SIM$counts - 1, counts = SIM$counts))
    expect_identical(SingleCellExperiment::reducedDim(quickRun(se)), QUICK_MAP)
    expect_identical(getVASC(quickRun(make(SIM$counts)))$embedding, QUICK_MAP)
    expect_error(quickRun(SIM$counts), "calculateVASC")
})

test_that("a Seurat object gets a reduction and keeps its model", {
    object <- quickRun(simulatedSeurat())
    expect_equal(SeuratObject::Key(object[["vasc"]]), "VASC_")
    map <- SeuratObject::Embeddings(object, "vasc")
    expect_identical(unname(map), unname(QUICK_MAP))
    some <- object[, 1:30]
    expect_identical(predict(getVASC(some), some), QUICK_MAP[1:30, ])
    other <- quickRun(object,
        features = rownames(object)[1:90], batch = "plate", assay = "RNA",
        reduction.name = "part", reduction.key = "PART_"
    )
    expect_lte(sum(modelledRows(getVASC(other, "part")$model)), 90)
    expect_error(quickRun(object, assay = "ADT"), "`assay`")
})

test_that("a normalised Seurat object goes through plotting and clustering", {
    skip_if_not_installed("Seurat")
    object <- Seurat::NormalizeData(simulatedSeurat(), verbose = FALSE)
    object <- quickRun(Seurat::ScaleData(object, verbose = FALSE))
    drawn <- Seurat::DimPlot(object, reduction = "vasc", combine = FALSE)[[1]]
    expect_equal(ggplot2::layer_data(drawn)$x, unname(QUICK_MAP[, 1]))
    object <- Seurat::FindNeighbors(
        object, reduction = "vasc", dims = 1:2, verbose = FALSE
    )
    edges <- Matrix::summary(as(object[["RNA_nn"]], "dgCMatrix"))
    expect_gt(mean(object$label[edges$i] == object$label[edges$j]), 0.99)
    expect_message(logs <- quickRun(object, layer = "data"), "logs already")
    expect_true(getVASC(logs)$logged)
    expect_error(quickRun(object, slot = "scale.data"), "look scaled")
})

test_that("a missing package is named with the way to install it", {
    expect_error(
        needPackage("absentPackage", "for this"),
        "BiocManager::install(\"absentPackage\")", fixed = TRUE
    )
    class <- structure("Thing", package = "absentPackage")
    expect_error(vasc(asS4(structure(list(), class = class))), "absentPackage")
})

test_that("the latent space is stored beside the map", {
    sce <- quickRun(simulatedExperiment(), name = "mine")
    latent <- getVASC(sce, "mine")$latent
    expect_identical(
        SingleCellExperiment::reducedDim(sce, "mine_latent"), latent
    )
    object <- expect_no_warning(quickRun(simulatedSeurat()))
    stored <- object[["vasc.latent"]]
    expect_equal(unname(SeuratObject::Embeddings(stored)), unname(latent))
    expect_equal(SeuratObject::Stdev(stored), unname(apply(latent, 2, sd)))
    skip_if_not_installed("Seurat")
    object <- Seurat::FindNeighbors(
        object, reduction = "vasc.latent", dims = seq_len(ncol(latent)),
        verbose = FALSE
    )
    edges <- Matrix::summary(as(object[["RNA_nn"]], "dgCMatrix"))
    expect_gt(mean(object$label[edges$i] == object$label[edges$j]), 0.95)
})

test_that("labels from a reordered or subset object are right or refused", {
    named <- simulatedExperiment()
    transfer <- function(object, labels) {
        transferLabels(getVASC(object), SIM$counts, labels)$nearest
    }
    for (sce in list(named, `colnames<-`(named, NULL))) {
        sce <- quickRun(sce)
        expected <- transfer(sce, sce$label)
        moved <- sce[, 120:1]
        expect_error(transfer(moved, moved$label), "`labels`.*reordered")
        expect_error(scoreEmbedding(getVASC(moved), moved$label), "reordered")
        expect_identical(transfer(moved[, 120:1], sce$label), expected)
        expect_identical(transfer(moved, "label"), expected)
        expect_identical(
            transfer(sce[, 120:2], sce$label[120:2]),
            transfer(sce, replace(sce$label, 1, NA))
        )
        expect_error(transfer(sce[, -1], sce$label[1:9]), "120 cells, not 9")
        expect_identical(transfer(sce[, -1], sce$label), expected)
        colnames(moved) <- paste0("new", 1:120)
        labels <- setNames(moved$label, colnames(moved))
        expect_identical(transfer(moved, labels), expected)
    }
})

test_that("a model follows renamed cells, and odd names", {
    object <- quickRun(simulatedSeurat())
    object <- expect_no_warning(
        quickRun(object, name = "vasc-2", ncomponents = 3)
    )
    expect_equal(ncol(getVASC(object, "vasc-2")$embedding), 3)
    renamed <- SeuratObject::RenameCells(object, add.cell.id = "day1")
    fit <- getVASC(renamed)
    expect_identical(predict(fit, renamed), fit$embedding)
    expect_identical(
        scoreEmbedding(fit, rev(renamed$label)),
        scoreEmbedding(QUICK_MAP, SIM$cells$label)
    )
    expect_error(getVASC(merge(object, renamed)), "merge.*before")
})

test_that("joined experiments give their model only if they share it", {
    sce <- quickRun(simulatedExperiment())
    join <- SingleCellExperiment::cbind
    expect_identical(getVASC(join(sce[, 1:50], sce[, 51:120])), getVASC(sce))
    both <- join(sce[, 1:50], quickRun(sce, subset_row = 1:99)[, 51:120])
    expect_error(getVASC(both), "their own model")
    expect_identical(getVASC(quickRun(both)), getVASC(sce))
})
