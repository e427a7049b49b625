# What the seed and the cells' order change, and what is drawn where there is
# nothing to find.

source("inst/benchmarks/common.R")

# The share of one map's variance that no turning of the other explains.
disagreement <- function(a, b) {
    unit <- function(map) (z <- scale(map, scale = FALSE)) / sqrt(sum(z^2))
    1 - sum(svd(crossprod(unit(a), unit(b)))$d)^2
}

# Most stages ignore the seed, so each run has the cells in a new order too.
shuffledMap <- function(seed, d) {
    order <- withr::with_seed(seed, sample(ncol(d$train)))
    calculateVASC(
        d$train[, order], batch = d$batch[order], seed = seed, n_threads = 1
    )[order(order), ]
}

table <- rowsOver(wanted(c(MODEL_SETS, READ_SETS)), function(name) {
    d <- wholeSet(name)
    maps <- lapply(1:5, shuffledMap, d)
    accuracy <- vapply(maps, voteAccuracy, 0, d$label)
    apart <- combn(maps, 2, function(pair) disagreement(pair[[1]], pair[[2]]))
    c(
        mean_accuracy = mean(accuracy), lowest_accuracy = min(accuracy),
        mean_disagreement = mean(apart), most_disagreement = max(apart)
    )
})
showTable("Five seeds, each with the cells shuffled", withMean(table))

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
