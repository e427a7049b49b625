# What the seed changes, and what is drawn where there is nothing to find.

source("inst/benchmarks/common.R")

# vasc() stops if any of its runs collapses, and so would this script. A map
# that fails short of that shows in the lowest accuracy.
table <- rowsOver(wanted(SHARED_SETS), function(name) {
    d <- wholeSet(name)
    fit <- vasc(d$train, batch = d$batch, n_runs = 20, seed = 1, n_threads = 1)
    accuracy <- vapply(fit$runs$embeddings, voteAccuracy, 0, d$label)
    c(
        runs = length(accuracy), mean_accuracy = mean(accuracy),
        lowest_accuracy = min(accuracy),
        disagreement = mean(fit$runs$disagreement)
    )
})
showTable("Twenty seeds", withMean(table))

# Lines, arms and clumps crowd the cells, and lower `room`.
describeCloud <- function(map) {
    widths <- prcomp(map)$sdev
    reach <- median(FNN::get.knn(map, 5)$nn.dist[, 5])
    c(
        scoreShape(map), elongation = widths[1] / widths[2],
        room = reach * sqrt(nrow(map) / sum(widths^2))
    )
}

worstCloud <- function(draw) {
    runs <- vapply(1:10, function(seed) describeCloud(draw(seed)), numeric(4))
    c(apply(runs[1:3, ], 1, max), room = min(runs["room", ]))
}

showTable("Cells of one profile: the worst of ten seeds", rowsOver(
    CLOUD_SIZES, function(n) {
        x <- oneProfile(n)
        ours <- worstCloud(function(seed) {
            calculateVASC(x, seed = seed, n_threads = 1)
        })
        normal <- worstCloud(function(seed) {
            withr::with_seed(seed, matrix(rnorm(2 * n), n))
        })
        map <- c("vasc", "normal cloud")
        data.frame(cells = n, map, rbind(ours, normal), row.names = NULL)
    }
))
