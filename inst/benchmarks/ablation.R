# What each part of the default recipe contributes: the change in mean scores
# when it alone is taken out.

source("inst/benchmarks/common.R")
CHANGES <- list(
    `Default` = list(),
    `No neighbour terms` = list(neighbour_weight = 0, detail_weight = 0),
    `No coarse neighbour term` = list(neighbour_weight = 0),
    `No fine neighbour term` = list(detail_weight = 0),
    `No distance term` = list(distance_weight = 0),
    `No anchor` = list(anchor_weight = 0),
    `No gate` = list(zero_inflation = FALSE),
    `Decoder nearly silenced` = list(
        neighbour_weight = 100, detail_weight = 400, distance_weight = 5,
        anchor_weight = 100, kl_weight = 10
    )
)

scores <- rowsOver(BENCHMARK_SETS, function(name) {
    d <- withReference(loadSet(name))
    c(vapply(CHANGES, function(change) {
        control <- do.call(vascControl, change)
        scoreMap(
            calculateVASC(d$expr, seed = 1, n_threads = 1, control = control), d
        )
    }, numeric(5)))
})
means <- matrix(colMeans(scores), ncol = 5, byrow = TRUE)
dimnames(means) <- list(names(CHANGES), SCORES)
showTable("Change from the default", sweep(means, 2, means[1, ])[-1, ])
