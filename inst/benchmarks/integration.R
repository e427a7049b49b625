# Removing batches and covariates, and keeping the biology.

source("inst/benchmarks/common.R")

SCORES <- c("recall", "ari", "mixing", "cross")
MEASURED <- utils::read.csv(benchmarkFile("measured_tasks.csv"))
PEERS <- c(
    cca = "seurat_cca", scvi = "scvi", harmony = "harmony_seurat",
    harmony_plain = "harmony_plain"
)

latentOf <- function(d, seed = 1, ...) {
    suppressWarnings(
        vasc(d$expr, batch = d$cells$batch, seed = seed, n_threads = 1, ...)
    )$latent
}

# Among the 70% of cells that are given no label.
crossWithLabels <- function(d, latent) {
    given <- withFixedSeed(runif(nrow(latent)) < 0.3)
    true <- replace(as.character(d$cells$label), !given, NA)
    shuffled <- replace(true, given, withFixedSeed(sample(true[given])))
    spaces <- list(
        none = latent, true = latentOf(d, labels = true),
        shuffled = latentOf(d, labels = shuffled)
    )
    others <- list(cells = d$cells[!given, ])
    sapply(spaces, function(z) scoreIntegration(z[!given, ], others)[["cross"]])
}

found <- inParallel(wanted(names(INTEGRATION_TASKS)), function(name) {
    d <- INTEGRATION_TASKS[[name]]()
    spaces <- lapply(SEEDS, latentOf, d = d)
    peers <- t(sapply(PEERS, function(peer) {
        own <- MEASURED[MEASURED$task == name & MEASURED$method == peer, ]
        stats::setNames(own$value[match(SCORES, own$score)], SCORES)
    }))
    ours <- meanOf(spaces, function(z) scoreIntegration(z, d))
    list(
        scores = rbind(vasc = ours[SCORES], peers),
        labels = crossWithLabels(d, spaces[[1]])
    )
})
tables <- lapply(found, `[[`, "scores")
for (score in SCORES) {
    showTable(paste("With batches:", score), scoreBySet(tables, score))
}
with_all <- Filter(function(table) !anyNA(table), tables)
showTable("Means where every peer was run", meanOf(with_all, identity))
showTable(
    "`cross` with 30% of the cells labelled",
    withMean(do.call(rbind, lapply(found, `[[`, "labels")))
)

purities <- function(fit, label, types) {
    lowest <- function(z) {
        min(vapply(types, function(type) purity(z, label, label == type), 0))
    }
    c(latent = lowest(fit$latent), map = lowest(fit$embedding))
}

# Two of the chimera's samples lack blood, and Kang's megakaryocytes are rare.
FRAGILE <- c(pijuansala_chimera = "Blood", kang_ifnb = "Mk")
showTable("Purity of a type that correction could dissolve", rowsOver(
    wanted(names(FRAGILE)), function(name) {
        d <- heldOutSet(name)
        type <- FRAGILE[[name]]
        label <- replace(d$label, startsWith(d$label, type), type)
        kept <- meanOf(SEEDS, function(s) purities(fitOf(d, s), label, type))
        data.frame(type, t(kept))
    }
))

for (name in wanted("cellbench_celseq2_5cl")) {
    d <- wholeSet(name)
    pairs <- combn(sort(unique(d$label)), 2, simplify = FALSE)
    names(pairs) <- vapply(pairs, toString, "")
    showTable("Lower purity of two lines, each in one batch", rowsOver(
        pairs, function(pair) {
            batch <- withFixedSeed(sample(2, length(d$label), TRUE))
            for (i in 1:2) batch[d$label == pair[i]] <- i
            fit <- vasc(d$train, batch = factor(batch), seed = 1, n_threads = 1)
            purities(fit, d$label, pair)
        }
    ))
}

# As `level` goes from 0 to 1, a tenth of the genes fall fivefold and another
# tenth rise as much.
withCovariate <- function(x, level) {
    role <- withr::with_seed(2, sample(10, nrow(x), TRUE))
    rbind(
        thinCounts(x[role == 1, ], 0.2^level),
        thinCounts(x[role == 2, ], 0.2^(1 - level)), x[role > 2, ]
    )
}

for (name in wanted("pbmc3k")) {
    d <- wholeSet(name)
    level <- withr::with_seed(3, runif(length(d$label)))
    varied <- withCovariate(d$train, level)
    cases <- list(
        `held constant` = list(x = withCovariate(d$train, 0.5)),
        added = list(x = varied),
        `added and removed` = list(x = varied, given = data.frame(level))
    )
    showTable("A simulated covariate", rowsOver(cases, function(case) {
        meanOf(SEEDS, function(seed) {
            z <- vasc(
                case$x, covariates = case$given, seed = seed, n_threads = 1
            )$latent
            c(
                neighbourCorrelation(z, cbind(neighbours_cor = level)),
                r_squared = summary(lm(level ~ z))$adj.r.squared,
                scoreLatent(z, d)["recall"]
            )
        })
    }))
}

for (name in wanted("kang_ifnb")) {
    d <- heldOutSet(name)
    monocytes <- sharedBloodType(d$label) == "CD14"
    batches <- sort(unique(as.character(d$batch))) # control, then stimulated
    cells <- lapply(batches, function(batch) monocytes & d$batch == batch)
    size <- colSums(d$train)
    logs <- log1p(d$train %*% Diagonal(x = median(size) / size)) / log(2)
    observed <- rowMeans(logs[, cells[[2]]]) - rowMeans(logs[, cells[[1]]])
    decodedAs <- function(batch) {
        rowMeans(predict(
            fitOf(d), d$train[, cells[[1]]], "expression",
            batch = d$batch[cells[[1]]], as_batch = batch, n_threads = 1
        ))
    }
    change <- cbind(
        observed, decoded = decodedAs(batches[2]) - decodedAs(batches[1])
    )
    showTable("Control monocytes decoded as stimulated: log2 change", rbind(
        change[order(-change[, "decoded"])[1:10], ],
        `correlation over all genes` = c(NA, cor(change)[1, 2])
    ))
}
