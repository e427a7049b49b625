# Every export through every kind of input, at 1,000 simulated cells and at ten
# times that, on two threads. Arguments that name inputs keep it to those.
# embryoData() and vascControl() have no size. reading.R has the parsers' peers.

source("inst/benchmarks/common.R")
source(benchmarkFile("writers.R"))
SIZES <- c(1000, 10000)

# Smaller readings are mostly noise, and count as these in a growth.
RESOLUTION <- c(seconds = 0.02, mb = 20)

asFile <- function(name) {
    function(x) {
        dir.create(dir <- tempfile())
        WRITERS[[name]](x, file.path(dir, name))
        file.path(dir, name)
    }
}

INPUTS <- c(
    sparse = identity, dense = as.matrix,
    data.frame = function(x) as.data.frame(as.matrix(x)),
    SingleCellExperiment = function(x) {
        SingleCellExperiment::SingleCellExperiment(list(counts = x))
    },
    Seurat = function(x) SeuratObject::CreateSeuratObject(x),
    lapply(named(names(WRITERS)), asFile)
)

# These see the input `x`, its cells' `label`, and what earlier calls assign.
CALLS <- expression(
    vasc = fit <- vasc(x, seed = 1, n_threads = 2),
    predict = predict(fit, x, n_threads = 2),
    `predict, expression` = predict(fit, x, "expression", n_threads = 2),
    transferLabels = transferLabels(fit, x, label, n_threads = 2),
    rankGenes = ranking <- rankGenes(fit, x, n_threads = 2),
    `rankGenes, by` = rankGenes(fit, x, by = label, n_threads = 2),
    compareConditions = compared <- compareConditions(
        x, seq_along(label) %% 2, seq_along(label) %% 6, label, n_threads = 2
    )
)
FILE_CALLS <- expression(readExpression = readExpression(x, n_threads = 2))
OBJECT_CALLS <- expression(
    runVASC = stored <- runVASC(x, seed = 1, n_threads = 2),
    getVASC = getVASC(stored)
)
SEURAT_5_CALLS <- expression(VASCIntegration = VASCIntegration(
    split(x[["RNA"]], f = rep_len(1:2, ncol(x))), seed = 1, n_threads = 2
))

# Those that read no input, or read it as one of the above does.
OTHER_CALLS <- expression(
    calculateVASC = calculateVASC(x, seed = 1, n_threads = 2),
    `predict, dropout` = predict(fit, type = "dropout", n_threads = 2),
    `predict, novelty` = predict(fit, x, "novelty", n_threads = 2),
    `transferLabels, k a tenth of the cells` = transferLabels(
        fit, x[, 1:SIZES[1]], label, k = ncol(x) / 10, n_threads = 2
    ),
    findGroups = findGroups(fit, n_threads = 2),
    inferTime = time <- inferTime(fit, 1:10, n_threads = 2),
    `rankGenes, along` = rankGenes(fit, x, along = time, n_threads = 2),
    plotTrend = print(plotTrend(fit, x, "gene1", along = time)),
    `plot, of a comparison` = print(plot(compared)),
    scoreEmbedding = scoreEmbedding(fit, label),
    simulateCells = simulateCells(ncol(x), nrow(x), seed = 1),
    print = utils::capture.output(print(fit)),
    plot = print(plot(fit, colour_by = "gene1", data = x)),
    plotMap = print(plotMap(fit$embedding, label)),
    plotSurface = print(plotSurface(fit, "gene1")),
    plotHistory = print(plotHistory(fit)),
    plotRanking = print(plotRanking(ranking))
)

callsFor <- function(input) {
    seurat <- input == "Seurat"
    c(
        CALLS, if (input == "sparse") OTHER_CALLS,
        if (input %in% names(WRITERS)) FILE_CALLS,
        if (seurat || input == "SingleCellExperiment") OBJECT_CALLS,
        if (seurat && packageVersion("SeuratObject") >= "5") SEURAT_5_CALLS
    )
}

costsAt <- function(n_cells, input) {
    sim <- simulateCells(n_cells, 2000, 8, depth = 1000, seed = 1)
    given <- list2env(
        list(x = INPUTS[[input]](sim$counts), label = sim$cells$label)
    )
    t(sapply(callsFor(input), function(call) {
        gc()
        mb <- peakOf(time <- system.time(
            suppressMessages(eval(call, given)), gcFirst = FALSE
        ))
        c(seconds = time[["elapsed"]], mb = mb)
    }))
}

# The small size runs twice, since the first run loads packages.
costsOf <- function(input) {
    withr::local_pdf(NULL)
    costs <- lapply(SIZES[c(1, 1, 2)], costsAt, input)[-1]
    growth <- t(t(costs[[2]]) / pmax(t(costs[[1]]), RESOLUTION))
    data.frame(
        input, call = rownames(growth), small = costs[[1]], large = costs[[2]],
        growth = growth, row.names = NULL
    )
}

# A process for each input, so that none pays for another's packages or heap.
table <- do.call(rbind, lapply(unname(wanted(names(INPUTS))), function(input) {
    orStop(parallel::mccollect(parallel::mcparallel(costsOf(input)))[[1]])
}))
showTable("Seconds, and peak MB above the input", table, 2)
worst <- pmax(table$growth.seconds, table$growth.mb)
showTable("The steepest growth", table[head(order(-worst), 5), ], 2)
