COUNTS <- as.matrix(SIM$counts)
LOGS <- logNormalise(COUNTS)

experimentOf <- function(..., others = list()) {
    skip_if_not_installed("SingleCellExperiment")
    SingleCellExperiment::SingleCellExperiment(list(...), altExps = others)
}

expect_takes <- function(object, values, said = NA, ...) {
    expect_message(source <- asSource(object, ...), said)
    expect_equal(valuesIn(source), values)
}

withDefaultAssay <- function(object, name, assay) {
    # Seurat 5 warns of an assay without counts.
    suppressWarnings(object[[name]] <- assay)
    SeuratObject::DefaultAssay(object) <- name
    object
}

test_that("an experiment's counts are found wherever they are", {
    expect_takes(experimentOf(X = LOGS, UMI = COUNTS), COUNTS, "\"UMI\"")
    expect_takes(experimentOf(counts = LOGS, raw = COUNTS), COUNTS, "\"raw\"")
    expect_takes(experimentOf(counts = COUNTS, raw = 2 * COUNTS), COUNTS)
    raw <- list(raw = experimentOf(X = COUNTS))
    scaled <- experimentOf(X = LOGS[1:50, ] - 1, others = raw)
    expect_takes(scaled, COUNTS, "altexp = \"raw\"")
    expect_error(quickFit(scaled, assay.type = "X"), "scaled.*`assay.type`")
    expect_error(asSource(experimentOf()), "no assays")
    two <- experimentOf(logcounts = LOGS, umi = COUNTS, raw_counts = 2 * COUNTS)
    expect_error(asSource(two), "\"umi\", or assay.type = \"raw_counts\"")
})

test_that("counts of other features are not taken for the genes'", {
    tags <- `rownames<-`(COUNTS[1:9, ], paste0("tag", 1:9))
    others <- list(ADT = experimentOf(counts = tags))
    expect_takes(experimentOf(logcounts = LOGS, others = others), LOGS)
})

test_that("a Seurat object's counts are found behind its default assay", {
    object <- simulatedSeurat()
    make <- SeuratObject::CreateAssayObject
    object[["spliced"]] <- make(SIM$counts * 2)
    merged <- withDefaultAssay(object, "integrated", make(data = LOGS - 1))
    expect_takes(merged, COUNTS, "assay = \"RNA\"")
    expect_error(quickFit(merged, assay = "integrated"), "scaled.*`assay`")
    # Seurat's graphs are named after the reduction's assay.
    stored <- suppressMessages(quickRun(merged))[["vasc.latent"]]
    expect_equal(SeuratObject::DefaultAssay(stored), "integrated")
    SeuratObject::DefaultAssay(object) <- "spliced"
    expect_takes(object, 2 * COUNTS)
    skip_if_not_installed("Seurat")
    loadNamespace("Seurat")
    sct <- withDefaultAssay(object, "SCT", as(make(COUNTS + 1), "SCTAssay"))
    expect_takes(sct, COUNTS, "assay = \"RNA\"")
    expect_takes(sct, COUNTS + 1, assay = "SCT")
})

test_that("new data come from the layer that the model was fitted on", {
    other <- COUNTS[, 120:1]
    colnames(other) <- colnames(COUNTS)
    object <- simulatedSeurat()
    object[["spliced"]] <- SeuratObject::CreateAssayObject(other)
    fit <- quickFit(object, assay = "spliced")
    expect_identical(predict(fit, object), fit$embedding)
    sce <- experimentOf(counts = COUNTS, spliced = other)
    fit <- quickFit(sce, assay.type = "spliced")
    expect_identical(predict(fit, sce), fit$embedding)
    lacking <- experimentOf(counts = COUNTS, unspliced = other)
    expect_error(predict(fit, lacking), "fitted on \"spliced\".*`assay.type`")
    expect_identical(
        predict(fit, lacking, assay.type = "unspliced"), fit$embedding
    )
    logs <- quickFit(LOGS, logged = TRUE)
    expect_identical(
        predict(logs, experimentOf(counts = COUNTS, X = LOGS)), logs$embedding
    )
})

test_that("other tools' arguments are refused with what to pass instead", {
    object <- simulatedSeurat()
    expect_error(quickRun(object, dims = 1:10), "\"dims\".*from the counts")
    expect_error(quickRun(object, seed.use = 1), "The seed is `seed`")
    sce <- simulatedExperiment()
    expect_error(quickRun(sce, ntop = 500), "\"ntop\".*`subset_row`")
    expect_error(quickRun(sce, dimred = "PCA"), "\"dimred\".*leave it out")
    expect_error(quickRun(sce, layer = "counts"), "takes .*\"assay.type\"")
})

test_that("the line that removes empty cells looks at the values in use", {
    holed <- SIM$counts
    holed[, 5] <- 0
    cellsLeft <- function(x, ...) {
        said <- conditionMessage(expect_error(quickFit(x, ...), "\"cell5\""))
        eval(str2lang(sub(".*Remove them with ", "", said)))
        ncol(x)
    }
    object <- simulatedSeurat()
    object[["other"]] <- SeuratObject::CreateAssayObject(holed)
    expect_equal(cellsLeft(object, assay = "other"), 119, ignore_attr = TRUE)
    if (packageVersion("SeuratObject") >= "5.0.0") {
        parts <- SeuratObject::CreateSeuratObject(holed, meta.data = object[[]])
        expect_equal(cellsLeft(splitSeurat(parts)), 119)
    }
    others <- list(`50%` = experimentOf(counts = holed))
    sce <- experimentOf(counts = COUNTS, others = others)
    expect_equal(cellsLeft(sce, altexp = "50%"), 119)
})

test_that("Seurat 5's split layers give the counts of every cell", {
    object <- splitSeurat()
    expect_takes(object, COUNTS)
    expect_error(asSource(object, layer = "counts.a"), "lacks cells \"cell2\"")
    make <- SeuratObject::CreateSeuratObject
    merged <- merge(make(SIM$counts[-1, 1:50]), make(SIM$counts[, 51:120]))
    expected <- COUNTS
    expected[1, 1:50] <- 0
    expect_takes(merged, expected[rownames(merged), ])
})

test_that("a Seurat 5 layer that only begins like the counts is left alone", {
    skip_if_not_installed("SeuratObject", "5.0.0")
    object <- simulatedSeurat()
    layer <- "counts.soupx"
    SeuratObject::LayerData(object, layer) <- SIM$counts * 2
    expect_takes(object, COUNTS)
    expect_takes(object, 2 * COUNTS, layer = "counts.soupx")
    fit <- quickFit(object, layer = "counts.soupx")
    expect_equal(valuesIn(modelSource(fit$model, object)), 2 * COUNTS)
    object[["RNA"]] <- split(
        object[["RNA"]], object$plate, layers = c("counts", "counts.soupx")
    )
    expect_takes(object, 2 * COUNTS, layer = "counts.soupx")
    expect_takes(object, COUNTS)
})

test_that("a Seurat 5 sketch is mapped, and its model places all cells", {
    skip_if_not_installed("SeuratObject", "5.0.0")
    some <- c(1:40, 81:120)
    sketch <- SeuratObject::CreateAssay5Object(SIM$counts[, some])
    object <- withDefaultAssay(simulatedSeurat(), "sketch", sketch)
    object <- quickRun(object, batch = "plate")
    expected <- quickFit(
        COUNTS[, some], batch = object$plate, settings = list(max_epochs = 8)
    )$embedding
    expect_equal(
        unname(SeuratObject::Embeddings(object, "vasc")), unname(expected)
    )
    SeuratObject::DefaultAssay(object) <- "RNA"
    placed <- predict(getVASC(object), object, batch = "plate")
    expect_equal(nrow(placed), 120)
    expect_equal(placed[some, ], expected)
})
