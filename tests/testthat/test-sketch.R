LARGE <- simulateCells(
    6000, 300, 4, proportions = c(0.5, 0.3, 0.195, 0.005), depth = 800, seed = 5
)
SORTED <- order(LARGE$cells$label)

sketchFit <- function(x, ..., block_size = 700, max_epochs = 4) {
    quickFit(x, ..., settings = list(
        max_cells = 600, block_size = block_size, max_epochs = max_epochs
    ))
}

widthOf <- function(map) sqrt(sum(apply(map, 2, mad)^2))

onDisk <- function(frame = parent.frame()) {
    skip_if_not_installed("HDF5Array")
    HDF5Array::writeHDF5Array(
        as.matrix(LARGE$counts), withr::local_tempfile(.local_envir = frame),
        "counts", chunkdim = c(300, 100), level = 0, with.dimnames = TRUE
    )
}

test_that("a sketch keeps a rare type, however the cells are ordered", {
    for (order in list(SORTED, seq_along(SORTED))) {
        fit <- sketchFit(LARGE$counts[, order], max_epochs = 30)
        label <- LARGE$cells$label[order]
        rare <- label == levels(label)[4]
        expect_equal(length(fit$model$trained), 600, tolerance = 0.15)
        expect_gt(mean(which(rare) %in% fit$model$trained), 0.3)
        near <- cpp_nearest(fit$embedding, fit$embedding, 10, 1)$index
        own <- rowMeans(matrix(label[near] == label, 6000))
        expect_gt(min(tapply(own, label, mean)), 0.95)
    }
})

test_that("a sketch is the same on disk, for any threads and blocks", {
    fit <- sketchFit(LARGE$counts, n_threads = 1)
    expect_identical(sketchFit(LARGE$counts, block_size = 1999), fit)
    expect_identical(predict(fit, LARGE$counts), fit$embedding)
    expect_identical(predict(fit, LARGE$counts, "latent"), fit$latent)
    expect_identical(
        predict(fit, LARGE$counts, "dropout", genes = 1:3),
        predict(fit, type = "dropout", genes = 1:3)
    )
    x <- onDisk()
    expect_identical(sketchFit(x, n_threads = 2), fit)
    expect_identical(rankGenes(fit, x), rankGenes(fit, LARGE$counts))
})

test_that("repeated runs on a sketch share their passes over the data", {
    reads <- 0
    counting <- function(x) {
        source <- asSource(x)
        read <- source$read
        source$read <- function(cells) {
            reads <<- reads + 1
            read(cells)
        }
        source
    }
    fitting <- withStandIns(vasc, asSource = function(x, ...) counting(x))
    control <- vascControl(max_cells = 600, block_size = 700, max_epochs = 4)
    one <- fitting(LARGE$counts, seed = 2, control = control)
    for_one <- reads
    runs <- fitting(LARGE$counts, n_runs = 3, seed = 1, control = control)$runs
    expect_equal(reads, 2 * for_one)
    expect_lt(disagreement(runs$embeddings[[2]], one$embedding), 1e-10)
    expect_gt(disagreement(runs$embeddings[[3]], one$embedding), 1e-4)
})

test_that("a BPCells-style matrix is read through `[` and as()", {
    # BPCells is not on CRAN or Bioconductor; this is the part of it we use.
    where <- new.env()
    define <- function(how, ...) suppressMessages(how(..., where = where))
    make <- define(setClass, "IterableMatrix", slots = c(values = "dgCMatrix"))
    define(setMethod, "dim", "IterableMatrix", function(x) dim(x@values))
    define(setMethod, "dimnames", "IterableMatrix", function(x) {
        dimnames(x@values)
    })
    define(setMethod, "[", "IterableMatrix", function(x, i, j, ..., drop) {
        stopifnot(length(j) <= 700)
        make(values = x@values[, j, drop = FALSE])
    })
    define(setAs, "IterableMatrix", "dgCMatrix", function(from) from@values)
    x <- make(values = LARGE$counts)
    fit <- sketchFit(x)
    expect_identical(fit, sketchFit(LARGE$counts))
    expect_identical(predict(fit, x, block_size = 700), fit$embedding)
})

test_that("small batches are kept in the sketch", {
    batch <- rep(c("big", "small"), c(5980, 20))
    batch <- list(plate = rep(1:2, 3000), lab = batch)
    cycle <- sin(1:6000)
    fit <- sketchFit(LARGE$counts, batch = batch, covariates = cycle)
    expect_true(all(5981:6000 %in% fit$model$trained))
    expect_identical(
        predict(fit, LARGE$counts, batch = batch, covariates = cycle),
        fit$embedding
    )
})

test_that("cells outside the sketch lie like those inside, not in clumps", {
    # A simulated type's width is all noise, and more so with many genes.
    wide <- simulateCells(2000, 1000, seed = 1)
    for (sim in list(c(LARGE, least = 0.6), c(wide, least = 0.4))) {
        fit <- sketchFit(sim$counts)
        own <- which(as.integer(sim$cells$label) == 1)
        inside <- fit$embedding[intersect(own, fit$model$trained), ]
        outside <- fit$embedding[setdiff(own, fit$model$trained), ]
        expect_gt(widthOf(outside), sim$least * widthOf(inside))
        apart <- cpp_nearest(inside, inside, 2, 1)$distance[, 2]
        beside <- cpp_nearest(inside, outside, 1, 1)$distance
        expect_gt(median(beside), 0.4 * median(apart))
    }
})

test_that("real new cells spread as widely as the training cells", {
    d <- sharedSet("pbmc3k")
    old <- seq_len(ncol(d$expr)) %% 3 > 0
    map <- predict(vasc(d$expr[, old], seed = 1), d$expr)
    types <- split(seq_along(old), d$cells$label)
    ratios <- vapply(types[lengths(types) > 200], function(own) {
        widthOf(map[own[!old[own]], ]) / widthOf(map[own[old[own]], ])
    }, 0)
    expect_gt(mean(ratios), 0.75)
})

test_that("bad values and empty cells outside the sketch are found", {
    x <- LARGE$counts
    x[, 5999] <- 0
    expect_error(sketchFit(x), "no expression in cell \"cell5999\"")
    x[3, 5000] <- NA
    expect_error(sketchFit(x), "\"gene3\" is NA in cell \"cell5000\"")
})

test_that("no read is larger than a block", {
    source <- asSource(LARGE$counts)
    read <- source$read
    sizes <- NULL
    source$read <- function(cells) {
        sizes <<- c(sizes, length(cells))
        read(cells)
    }
    gatherCells(
        source, rep(TRUE, 300), NA, newDesign(6000)$batches, 600,
        newResources(1, NULL, 500)
    )
    expect_equal(max(sizes), 500)
    expect_lte(sum(sizes), 6000 + SKETCH$pilot)
})

test_that("a path to an HDF5 file is read in blocks, to the same result", {
    skip_if_not_installed("rhdf5")
    path <- sharedPath("formats", "10x_v3.h5")
    expect_true(asSource(path)$on_disk)
    expect_identical(
        sketchFit(path, block_size = 200)$embedding,
        sketchFit(readExpression(path))$embedding
    )
})

test_that("socket and batchtools workers give the serial result", {
    skip_if_not_installed("BiocParallel")
    skip_if_not_really_installed()
    x <- onDisk()
    fit <- sketchFit(x)
    snow <- BiocParallel::bpstart(BiocParallel::SnowParam(2))
    withr::defer(BiocParallel::bpstop(snow))
    suppressMessages(expect_identical(sketchFit(x, BPPARAM = snow), fit))
    expect_identical(
        predict(fit, x, BPPARAM = snow, block_size = 900), fit$embedding
    )
    expect_identical(
        rankGenes(fit, x, BPPARAM = snow, block_size = 900), rankGenes(fit, x)
    )
    skip_if_not_installed("batchtools")
    skip_on_os("windows")
    withr::local_dir(withr::local_tempdir())
    withr::local_options(
        batchtools.verbose = FALSE, batchtools.progress = FALSE
    )
    local <- BiocParallel::BatchtoolsParam(2, cluster = "multicore")
    expect_identical(suppressMessages(sketchFit(x, BPPARAM = local)), fit)
})

test_that("a worker that dies gives an error, not a partial result", {
    skip_if_not_installed("BiocParallel")
    skip_if_not_really_installed()
    source <- asSource(SIM$counts)
    source$on_disk <- TRUE
    source$read <- local(envir = list2env(source["read"], parent = baseenv()), {
        function(cells) if (cells[1] > 100) quit("no") else read(cells)
    })
    resources <- newResources(1, BiocParallel::SnowParam(2), 20)
    expect_error(suppressWarnings(
        placeCells(quickFit()$model, source, NULL, NA, FALSE, resources)
    ), "worker failed")
})
