# What a model of the default recipe computes, in plain R. `model` is its engine
# after unpackAll(), and `x` has its genes.

expressedOnly <- function(x) x[Matrix::rowSums(x) > 0, ]

unitColumns <- function(x) sweep(x, 2, sqrt(colSums(x^2)), `/`)

affine <- function(map, x) map$weight %*% x + map$bias

# A gene's noise is the jackknife's: each molecule is left out in turn.
noiseWeights <- function(x, depth, p) {
    counts <- unname(asMolecules(x))
    logOf <- function(n) log2(1 + sweep(n, 2, depth / colSums(counts), `*`))
    logs <- logOf(counts)
    noise <- rowMeans(counts * (logs - logOf(pmax(counts - 1, 0)))^2)
    excess <- rowMeans((logs - rowMeans(logs))^2) / noise
    pmin(pmax(excess, 0.5), 4)^p$excess_power / sqrt(noise + p$noise_floor)
}

unitInput <- function(model, x, depth = model$depth) {
    logs <- unname(referenceInput(x, depth))
    sweep(logs, 2, sqrt(colSums((logs * model$first$gene_scale)^2)), `/`)
}

firstWeights <- function(model) {
    model$first$layer$weight[seq_along(model$first$layer$bias), ]
}

firstScores <- function(model, x) {
    firstWeights(model) %*% unitInput(model, x) + model$first$layer$bias
}

withoutDepth <- function(model, scores, molecules) {
    fitted <- model$corrections$depth
    knots <- fitted$log_molecules
    scores + Reduce(`+`, lapply(seq_along(knots), function(i) {
        near <- approx(knots, seq_along(knots) == i, log(molecules), rule = 2)$y
        sweep(affine(fitted$changes[[i]], scores), 2, near, `*`)
    }))
}

withoutDesign <- function(model, scores, design) {
    for (experts in model$corrections$design) {
        scores <- scores + vapply(seq_len(ncol(scores)), function(cell) {
            expertsMove(
                experts, scores[, cell], design$batches[cell, ],
                design$covariates[cell, ]
            )
        }, scores[, 1])
    }
    scores
}

expertsMove <- function(experts, scores, levels, covariates) {
    own <- Filter(function(effect) {
        levels[effect$variable + 1] == effect$level + 1
    }, experts$batches)
    logits <- Reduce(
        `+`, lapply(own, `[[`, "logits"),
        affine(experts$gate, c(scores, covariates))
    )
    moves <- c(lapply(own, `[[`, "moves"), Map(`*`, experts$slopes, covariates))
    drop(Reduce(`+`, moves) %*% proportions(exp(logits - max(logits))))
}

latentMeans <- function(model, scores) {
    referenceEncoder(model$network, scores)$output[seq_len(model$n_latent), ]
}

# Cells are decoded as of average covariates, and of all batches alike.
latentSpace <- function(model, scores) {
    levels <- model$design$n_levels[model$design$variable_order + 1]
    neutral <- c(numeric(model$design$n_covariates), rep(1 / levels, levels))
    hidden <- referenceDecoder(
        model$network, latentMeans(model, scores),
        matrix(neutral, length(neutral), ncol(scores))
    )$hidden
    space <- model$space
    views <- rbind(
        unitColumns(affine(space$decoded, hidden)),
        space$scored_weight * unitColumns(affine(space$scored, scores))
    )
    t(affine(space$turned, unitColumns(affine(space$joined, views))))
}
