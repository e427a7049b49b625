# Repeated runs: aligning their maps, and choosing among them without labels.

# `map`, moved, turned or mirrored, and scaled to lie closest to `target`.
alignMap <- function(map, target) {
    centre <- colMeans(target)
    map <- sweep(map, 2, colMeans(map))
    parts <- svd(crossprod(map, sweep(target, 2, centre)))
    turn <- tcrossprod(parts$u, parts$v) * sum(parts$d) / sum(map^2)
    aligned <- sweep(map %*% turn, 2, centre, `+`)
    dimnames(aligned) <- dimnames(target)
    aligned
}

# The share of the target's variance that the aligned map misses; symmetric.
disagreement <- function(map, target) {
    missed <- sum((alignMap(map, target) - target)^2)
    missed / sum(scale(target, scale = FALSE)^2)
}

# Each map's mean disagreement with the others.
disagreements <- function(maps) {
    if (length(maps) == 1) return(0)
    rows <- spreadSample(nrow(maps[[1]]), 5000)
    some <- lapply(maps, function(map) map[rows, , drop = FALSE])
    vapply(seq_along(some), function(i) {
        mean(vapply(some[-i], disagreement, 0, some[[i]]))
    }, 0)
}

# Rounded, so that rounding error cannot break the tie between two runs.
mostTypical <- function(apart) which.min(round(apart, 10))

describeRuns <- function(maps, seeds, apart) {
    if (length(maps) == 1) return(NULL)
    best <- mostTypical(apart)
    maps[-best] <- lapply(maps[-best], alignMap, maps[[best]])
    squares <- lapply(maps[-best], function(m) rowSums((m - maps[[best]])^2))
    list(
        seeds = seeds, chosen = best, disagreement = apart, embeddings = maps,
        movement = sqrt(Reduce(`+`, squares) / length(squares))
    )
}
