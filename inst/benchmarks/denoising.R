# Splits each count at random in two, and predicts one half from the other.

source("inst/benchmarks/common.R")

showTable("Mean squared error of log2-normalised values", digits = 4, rowsOver(
    named(UMI_SETS), function(name) {
        x <- loadSet(name)$expr
        half <- thinCounts(x, 0.5)
        logs <- function(m) {
            m <- m %*% Diagonal(x = median(colSums(half)) / colSums(m))
            m@x <- log2(1 + m@x)
            m
        }
        own <- logs(half)
        other <- as.matrix(logs(x - half))
        error <- function(guess) mean((guess - other)^2)
        centre <- rowMeans(own)
        pcs <- withFixedSeed(irlba::irlba(t(own), 10, center = centre))
        fit <- vasc(half, seed = 1, n_threads = 1)
        c(
            vasc = error(predict(fit, type = "expression", n_threads = 1)),
            own_values = error(as.matrix(own)), gene_means = error(centre),
            pca_10 = error(centre + pcs$v %*% (pcs$d * t(pcs$u)))
        )
    }
))
