test_that("IntegrateLayers() merges split layers, through to clusters", {
    skip_if_not_installed("Seurat", "5.0.0")
    sim <- simulateCells(600, 300, 3, n_batches = 2, seed = 4)
    object <- Seurat::CreateSeuratObject(sim$counts)
    object$plate <- as.character(sim$cells$batch)
    object <- Seurat::NormalizeData(splitSeurat(object), verbose = FALSE)
    object <- Seurat::FindVariableFeatures(object, verbose = FALSE)
    object <- Seurat::ScaleData(object, verbose = FALSE)
    object <- Seurat::RunPCA(object, npcs = 5, verbose = FALSE)
    object <- expect_no_warning(Seurat::IntegrateLayers(
        object, method = VASCIntegration, new.reduction = "integrated.vasc",
        seed = 1, n_threads = 1, verbose = FALSE
    ))
    fit <- vasc(sim$counts, batch = object$plate, seed = 1, n_threads = 1)
    expect_identical(getVASC(object)$embedding, fit$embedding)
    latent <- Seurat::Embeddings(object, "integrated.vasc")
    expect_equal(unname(latent), unname(latentOf(fit)))
    object <- Seurat::FindNeighbors(
        object, reduction = "integrated.vasc", dims = seq_len(ncol(latent)),
        verbose = FALSE
    )
    clusters <- Seurat::FindClusters(object, resolution = 0.1, verbose = FALSE)
    clusters <- clusters$seurat_clusters
    expect_gt(sum(apply(table(clusters, sim$cells$label), 1, max)), 590)
    expect_gt(min(proportions(table(clusters, object$plate), 1)), 0.25)
})

test_that("an assay that cannot be integrated is refused", {
    object <- simulatedSeurat()
    expect_error(VASCIntegration(object), "IntegrateLayers")
    skip_if_not_installed("SeuratObject", "5.0.0")
    expect_error(VASCIntegration(object[["RNA"]]), "Split them")
    object <- splitSeurat(object)
    expect_error(VASCIntegration(object[["RNA"]], batch = 1:3), "`batch`")
    logs <- SeuratObject::CreateAssay5Object(data = SIM$counts)
    expect_error(VASCIntegration(logs), "no counts")
})
