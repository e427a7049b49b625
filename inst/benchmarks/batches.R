# Mixing batches without mixing types, beside harmony followed by UMAP.

source("inst/benchmarks/common.R")

# The UMAP pipeline of peerMap(), with harmony after its PCA.
harmonyMap <- function(d) {
    logs <- scuttle::normalizeCounts(d$expr)
    genes <- scran::getTopHVGs(scran::modelGeneVar(logs), n = 2000)
    pcs <- scater::calculatePCA(
        logs, ncomponents = 30, subset_row = genes,
        BSPARAM = BiocSingular::IrlbaParam()
    )
    uwot::umap(harmony::RunHarmony(pcs, d$cells$batch, verbose = FALSE))
}

METHODS <- list(
    vasc = function(d) calculateVASC(d$expr, n_threads = 1),
    vasc_batch = function(d) {
        calculateVASC(d$expr, batch = d$cells$batch, n_threads = 1)
    },
    harmony_umap = harmonyMap
)

# The lowest purity of one of the three largest types, with that type taken out
# of one batch.
lonePurity <- function(method, d) {
    cases <- expand.grid(
        type = names(sort(-table(d$cells$label)))[1:3],
        batch = unique(d$cells$batch), stringsAsFactors = FALSE
    )
    min(unlist(Map(function(type, batch) {
        d <- takeCells(d, d$cells$label != type | d$cells$batch != batch)
        map <- withr::with_seed(1, method(d))
        purity(map, d$cells$label, d$cells$label == type)
    }, cases$type, cases$batch)))
}

for (name in c("cellbench_3cl_2protocols", "baron_human_subset")) {
    d <- loadSet(name)
    showTable(name, rowsOver(METHODS, function(method) {
        scores <- sapply(1:3, function(seed) {
            map <- withr::with_seed(seed, method(d))
            c(
                mixing = scoreMixing(map, d$cells$label, d$cells$batch),
                accuracy = voteAccuracy(map, d$cells$label)
            )
        })
        c(rowMeans(scores), lone_type_purity = lonePurity(method, d))
    }))
}
