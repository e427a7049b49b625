# All that IntegrateLayers() itself asks for.
prepared <- function(object) {
    object <- Seurat::NormalizeData(object, verbose = FALSE)
    object <- Seurat::FindVariableFeatures(object, verbose = FALSE)
    object <- Seurat::ScaleData(object, verbose = FALSE)
    Seurat::RunPCA(object, npcs = 5, verbose = FALSE)
}

integrated <- function(object, ..., control = vascControl(max_epochs = 8)) {
    Seurat::IntegrateLayers(
        object, method = VASCIntegration, ..., seed = 1, control = control,
        verbose = FALSE
    )
}

# Two samples as merge() joins them. Each of `...` is a column's two values.
mergedSamples <- function(...) {
    skip_if_not_installed("Seurat", "5.0.0")
    sim <- simulateCells(200, 150, n_batches = 2, seed = 4)
    parts <- lapply(1:2, function(k) {
        own <- as.integer(factor(sim$cells$batch)) == k
        part <- Seurat::CreateSeuratObject(sim$counts[, own])
        for (name in names(list(...))) part[[name]] <- list(...)[[name]][k]
        part
    })
    prepared(merge(parts[[1]], parts[[2]]))
}

samplesIn <- function(object) modelFactors(getVASC(object)$model)$levels

test_that("IntegrateLayers() merges split layers, through to clusters", {
    skip_if_not_installed("Seurat", "5.0.0")
    sim <- simulateCells(600, 300, 3, n_batches = 2, seed = 4)
    object <- Seurat::CreateSeuratObject(sim$counts)
    object$plate <- as.character(sim$cells$batch)
    object <- expect_no_warning(
        integrated(prepared(splitSeurat(object)), control = vascControl())
    )
    fit <- vasc(sim$counts, batch = object$plate, seed = 1, n_threads = 1)
    expect_identical(getVASC(object)$embedding, fit$embedding)
    latent <- Seurat::Embeddings(object, "integrated.vasc")
    expect_equal(unname(latent), unname(fit$latent))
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

test_that("samples are named by their column, not by their layers", {
    for (id in list(2:1, c("day 1", "day_2"))) {
        object <- mergedSamples(id = id)
        if (is.character(id)) {
            object$orig.ident <- paste0("donor", match(object$id, id))
            joined <- SeuratObject::JoinLayers(object[["RNA"]])
            object[["RNA"]] <- suppressMessages(split(joined, f = object$id))
        }
        object <- integrated(object)
        fit <- getVASC(object)
        expect_equal(samplesIn(object), list(id = sort(as.character(id))))
        expect_identical(predict(fit, object, batch = "id"), fit$embedding)
        expect_identical(getVASC(integrated(object, batch = "id")), fit)
    }
})

test_that("no sample gets a name that could be another's", {
    layers <- list(batch = c("counts.1", "counts.2"))
    plain <- mergedSamples()
    expect_equal(samplesIn(integrated(plain)), layers)
    crossed <- mergedSamples(id = 2:1, lane = 1:2)
    expect_equal(samplesIn(integrated(crossed)), layers)
    alone <- VASCIntegration(crossed[["RNA"]], seed = 1)$integrated.vasc
    fit <- SeuratObject::Misc(alone)$model
    expect_equal(modelFactors(fit$model)$levels, layers)
})

test_that("after SCTransform, new data are read as the fit's were", {
    object <- mergedSamples(id = 2:1)
    object <- suppressWarnings(
        Seurat::SCTransform(object, vst.flavor = "v1", verbose = FALSE)
    )
    object <- Seurat::RunPCA(object, npcs = 5, verbose = FALSE)
    expect_message(
        object <- integrated(object, normalization.method = "SCT"), "\"RNA\""
    )
    fit <- getVASC(object)
    expect_identical(predict(fit, object, batch = "id"), fit$embedding)
    object[["RNA"]] <- NULL
    fit <- getVASC(integrated(object))
    expect_identical(predict(fit, object, batch = "id"), fit$embedding)
})

test_that("getVASC() gives the latest of the default and integrated models", {
    object <- mergedSamples(id = 2:1)
    object <- quickRun(object)
    for (name in c("integrated.vasc", "merged")) {
        object <- integrated(object, new.reduction = name)
        expect_identical(getVASC(object), getVASC(object, name))
        expect_named(samplesIn(object), "id")
        object <- quickRun(object)
        expect_length(samplesIn(object), 0)
    }
})

test_that("what the help offers in place of Seurat's projections works", {
    object <- mergedSamples(id = 2:1)
    object$type <- SeuratObject::Idents(object)
    sketched <- suppressMessages(Seurat::SketchData(
        object, ncells = 60, method = "Uniform", verbose = FALSE
    ))
    sketched[["pca"]] <- NULL
    sketched <- integrated(prepared(sketched))
    fit <- getVASC(sketched)
    all <- predict(fit, sketched, type = "latent", assay = "RNA", batch = "id")
    expect_equal(rownames(all), colnames(object))
    expect_equal(all[rownames(fit$latent), ], fit$latent)
    found <- transferLabels(fit, object, sketched$type)
    expect_equal(nrow(found), ncol(object))
    # runVASC() needs no layers of logs, and fits the same model.
    expect_identical(
        getVASC(quickRun(object, batch = "id")), getVASC(integrated(object))
    )
})
