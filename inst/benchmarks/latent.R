# The latent space, the denoised values and the dropout probabilities.

source("inst/benchmarks/common.R")
SCORES <- c("recall", "ari", "denoising")

scoreFit <- function(fit, d) {
    logs <- predict(fit, type = "expression", genes = d$genes, n_threads = 1)
    c(scoreLatent(fit$latent, d), denoising = scoreDenoising(2^logs - 1, d))
}

tables <- inParallel(wanted(rev(MODEL_SETS)), function(name) {
    d <- heldOutSet(name)
    peers <- cbind(peerLatentScores(d), denoising = NA)
    rbind(
        vasc = meanOf(SEEDS, function(s) scoreFit(fitOf(d, s), d))[SCORES],
        peers[, SCORES], pooled = c(NA, NA, peerDenoisingScore(d)),
        scvi = scviScores(name, SCORES)
    )
})
for (score in c("recall", "ari")) {
    table <- scoreBySet(tables, score, c("vasc", names(PCA_STYLES), "scvi"))
    showTable(paste("Latent space:", score), withLead(table, names(PCA_STYLES)))
}
table <- scoreBySet(tables, "denoising", c("vasc", "pooled", "scvi"))
showTable(
    "Denoising", cbind(table, times_pooled = table[, 1] / table[, 2])
)

table <- rowsOver(wanted(READ_SETS), function(name) {
    d <- wholeSet(name)
    ours <- meanOf(SEEDS, function(s) scoreLatent(fitOf(d, s)$latent, d))
    rbind(vasc = ours, peerLatentScores(d))[, "recall"]
})
showTable("Reads and FPKM: recall", withLead(withMean(table), -1))

# In each tenth of the range, the share of zeros less the mean probability.
calibrate <- function(fit, d) {
    chance <- c(predict(fit, type = "dropout", n_threads = 1))
    zero <- c(as.matrix(d$train) == 0)
    sums <- rowsum(cbind(zero - chance, 1), pmin(floor(10 * chance), 9))
    gaps <- (sums[, 1] / sums[, 2])[as.character(0:9)]
    c(
        stats::setNames(gaps, paste("gap from", 0:9 / 10)),
        `largest gap` = max(abs(gaps), na.rm = TRUE),
        `Brier score` = mean((zero - chance)^2), scoreFit(fit, d)[SCORES]
    )
}

gates <- inParallel(wanted(c("pbmc3k", "darmanis")), function(name) {
    d <- heldOutSet(name)
    plain <- vasc(
        d$train, seed = 1, n_threads = 1,
        control = vascControl(zero_inflation = FALSE)
    )
    table <- cbind(calibrate(fitOf(d), d), calibrate(plain, d))
    `colnames<-`(table, paste(name, c("with", "without")))
})
showTable(
    "Dropout, with and without the zero-inflation layer",
    do.call(cbind, gates), 4
)

# Types differ in their totals, so `label_floor` is as low as a total can get
# while the types stay apart. The thinning factor has no such floor.
showTable("Depth after uneven thinning", rowsOver(
    wanted("zheng_pbmc_facs"), function(name) {
        d <- wholeSet(name)
        factor <- withr::with_seed(2, 10^runif(length(d$label), -1, 0))
        x <- thinCounts(d$train, factor)
        total <- log(colSums(x))
        meanOf(SEEDS, function(seed) {
            z <- vasc(x, seed = seed, n_threads = 1)$latent
            c(
                neighbourCorrelation(z, cbind(total, factor = log(factor))),
                label_floor = cor(total, ave(total, d$label))
            )
        })
    }
))
