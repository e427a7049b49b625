# Matching and voting in plain R, to compare src/labels/ with.

# A point for each cell, scattered around the corner of its group.
cornersFor <- function(group, n_dimensions, scatter) {
    noise <- rnorm(length(group) * n_dimensions, sd = scatter / n_dimensions)
    diag(n_dimensions)[group, ] + noise
}

# A model whose training cells fall into these `kinds`, each of which decodes as
# the cell that it is `like`.
withKnownStates <- function(model, kinds, like, scatter) {
    engine <- model$engine
    latent <- cornersFor(kinds, engine$atlas$latent$dim[1], scatter)
    engine$atlas$latent <- packFloats(t(latent))
    engine$reference <- floatColumns(engine$reference, like[kinds])
    replace(model, "engine", list(engine))
}

# Each group's mean share of the genes, and its standard error.
referencePool <- function(counts, group) {
    molecule <- nrow(counts) / colSums(counts)
    shares <- t(t(counts) * molecule)
    pooled <- lapply(split(seq_along(group), group), function(cells) {
        mean <- rowMeans(shares[, cells])
        one <- sum(molecule[cells]) / length(cells)^2
        scatter <- apply(shares[, cells], 1, var) / length(cells)
        list(mean = mean, error = sqrt(pmax(scatter, (mean + one) * one)))
    })
    lapply(c(mean = "mean", error = "error"), collect, parts = pooled, cbind)
}

# Each gene's `mean` and `weight`, where the states count by `counts`, and the
# function that says how `unlike` profiles are.
referenceGenes <- function(states, counts) {
    counts <- counts / sum(counts)
    mean <- drop(states %*% counts)
    weight <- drop((states - mean)^2 %*% counts) / (1 + mean)
    squares <- function(x) as.matrix(dist(t(x * sqrt(weight))))^2
    usual <- sum(outer(counts, counts) * squares(states))
    list(
        mean = mean, weight = weight,
        unlike = function(x) pmin(squares(x) / usual, 1)
    )
}

# The `best` state of each group, and its `lab`, in turns.
referenceLab <- function(groups, sizes, states, genes) {
    lab <- 0 * groups
    lent <- diag(length(sizes))
    for (round in 1:10) {
        both <- cbind(states, groups - pmax(lab, -groups))
        misfit <- 1 - cov.wt(both, genes$weight, cor = TRUE)$cor
        misfit <- misfit[seq_len(ncol(states)), -seq_len(ncol(states))]
        best <- apply(misfit, 2, which.min)
        unlike <- pmin(genes$unlike(groups), genes$unlike(states[, best]))
        in_type <- drop((1 - unlike) %*% sizes)
        for (g in seq_along(sizes)) {
            weight <- unlike[, g] * sizes / (in_type + mean(sizes))
            lent[, g] <- weight / max(sum(weight), 1)
        }
        lab <- (groups - states[, best]) %*% lent
    }
    list(misfit = unname(misfit), best = best, lab = lab, lent = lent)
}

referenceMatches <- function(counts, group, decoded, options) {
    logs <- function(x) log1p(pmax(x, 0) / options$pseudo_share)
    decoded <- t(t(decoded) / colMeans(decoded))
    kept <- apply(decoded, 1, max) >= 1
    pooled <- lapply(referencePool(counts, group), function(x) x[kept, ])
    states <- logs(decoded[kept, ])
    first <- referenceGenes(states, rep(1, ncol(states)))
    in_type <- rowSums(1 - first$unlike(states))
    genes <- referenceGenes(states, 1 / (in_type + 1))
    found <- referenceLab(logs(pooled$mean), tabulate(group), states, genes)

    expected <- states[, found$best]
    chance <- options$standard_errors * pooled$error
    least <- logs(pooled$mean - chance) - pmax(found$lab, 0)
    most <- logs(pooled$mean + chance) - pmin(found$lab, 0)
    markers <- function(x) pmax(x - genes$mean, 0)^2 * sqrt(genes$weight)
    seen <- pmin(pmax(expected, least), most)
    a <- markers(seen)
    b <- markers(expected)
    cosine <- colSums(a * b) / sqrt(colSums(a^2) * colSums(b^2))
    shift <- rowMeans((logs(pooled$mean) - expected)[, group])
    variance <- weighted.mean(shift^2, apply(states, 1, min)^2)
    tolerance <- options$tolerance + options$lab_tolerance * variance
    agreement <- vapply(seq_len(ncol(seen)), function(i) {
        both <- cbind(seen[, i], expected[, i])
        cov.wt(both, proportions(genes$weight), cor = TRUE)$cor[1, 2]
    }, 0)
    left <- pmax(1 - agreement, 0)
    whole <- (1 - drop(cosine %*% found$lent)) * sqrt(left * mean(left[group]))
    novelty <- pmax(-log(cosine) / tolerance, whole / options$most_misfit)
    list(misfit = found$misfit, novelty = unname(3 * novelty))
}

# Cells x labels. `misfit` is states x cells.
referenceVotes <- function(cells, misfit, known, state, labels, k, options) {
    centres <- rowsum(known, state) / tabulate(state)
    spread <- mean(rowSums((known - centres[state, ])^2))
    t(vapply(seq_len(nrow(cells)), function(j) {
        logs <- -colSums((t(known) - cells[j, ])^2) / spread -
            options$evidence * log(misfit[state, j])
        voters <- order(is.na(labels), -logs)[seq_len(k)]
        weight <- exp(logs[voters] - max(logs[voters]))
        c(tapply(weight, labels[voters], sum, default = 0), use.names = FALSE) /
            sum(weight)
    }, numeric(nlevels(labels))))
}
