# The latent space, the denoised values and the dropout probabilities.

source("inst/benchmarks/common.R")
SCORES <- c("recall", "ari", "denoising")

scoreFit <- function(fit, d) {
    logs <- predict(fit, type = "expression", genes = d$genes, n_threads = 1)
    c(scoreLatent(fit$latent, d), denoising = scoreDenoising(2^logs - 1, d))
}

# Narrows the directions in which neighbours differ, as the latent space does.
whiten <- function(z, power) {
    power <- power / (1 + (300 / min(nrow(z), 2000))^2)
    near <- FNN::get.knn(z, 13, "brute")$nn.index[, seq(1, 13, 3)]
    axes <- eigen(crossprod(z[row(near), ] - z[near, ]), symmetric = TRUE)
    z %*% axes$vectors %*% diag((axes$values + mean(axes$values) / 10)^-power)
}

# The first layer's scores, shrunk, cut, whitened and brought to unit length as
# the latent space's are. They denoise by pooling, as the peer does.
scoreFirstLayer <- function(fit, d) {
    unit <- function(x) x / sqrt(rowSums(x^2))
    scores <- prcomp(t(vasc:::unpackFloats(fit$model$engine$reference)))$x
    variance <- colMeans(scores^2)
    variance <- variance + 1e-4 * max(variance)
    noise <- variance[(length(variance) * 9) %/% 10 + 1] *
        fit$settings$noise_share
    kept <- sqrt(pmax(1 - noise / variance, 0)) / variance^fit$settings$evening
    z <- unit(prcomp(unit(t(t(scores) * kept)), rank. = ncol(fit$latent))$x)
    z <- unit(whiten(z, fit$settings$whitening))
    near <- cbind(seq_len(nrow(z)), FNN::get.knn(z, 30, "brute")$nn.index)
    c(scoreLatent(z, d), denoising = scoreDenoising(pooled(near, d), d))
}

tables <- inParallel(wanted(rev(MODEL_SETS)), function(name) {
    d <- heldOutSet(name)
    peers <- cbind(peerLatentScores(d), denoising = NA)
    rbind(
        vasc = meanOf(SEEDS, function(s) scoreFit(fitOf(d, s), d))[SCORES],
        peers[, SCORES], pooled = c(NA, NA, peerDenoisingScore(d)),
        scvi = scviScores(name, SCORES),
        first_layer = scoreFirstLayer(fitOf(d), d)[SCORES]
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
showTable(
    "What the trained network adds to its first layer",
    withMean(do.call(rbind, lapply(tables, function(table) {
        table["vasc", ] - table["first_layer", ]
    })))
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
