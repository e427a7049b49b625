# compareConditions() where the truth is known: donors split at random, and a
# change of abundance planted in one half of them.

source("inst/benchmarks/common.R")
d <- taskSet("onek1k_bcells")
donor <- as.character(d$cells$donor)

# `kept` is the share of the second half's memory cells that is left.
splitDonors <- function(seed, kept = 1) {
    withr::local_seed(seed)
    second <- donor %in% sample(unique(donor), 50)
    lost <- second & d$cells$label == "memory B" & runif(length(donor)) > kept
    result <- compareConditions(
        d$expr[, !lost], second[!lost], donor[!lost], d$cells$label[!lost],
        n_threads = 1
    )
    c(
        genes = any(result$genes$fdr < 0.05),
        abundance = any(result$abundance$fdr < 0.05)
    )
}

showTable("Share of splits with any discovery at an FDR of 0.05", rbind(
    `100 random splits` = colMeans(rowsOver(1:100, splitDonors)),
    `20 with half of the memory cells lost` =
        colMeans(rowsOver(1:20, splitDonors, kept = 0.5))
))
