# Both models in double-precision R, from their definitions. They share no code
# with the engine. Activations are features x cells; `p` holds a step's
# constants.

forwardChain <- function(layers, x, rectify) {
    values <- list(x)
    for (i in seq_along(layers)) {
        a <- layers[[i]]$weight %*% values[[i]] + layers[[i]]$bias
        values[[i + 1]] <- if (rectify[i]) pmax(a, 0) else a
    }
    values
}

backwardChain <- function(layers, values, delta, rectify) {
    for (i in rev(seq_along(layers))) {
        if (rectify[i]) delta <- delta * (values[[i + 1]] > 0)
        weight <- layers[[i]]$weight
        layers[[i]] <- list(
            weight = tcrossprod(delta, values[[i]]), bias = rowSums(delta)
        )
        delta <- crossprod(weight, delta)
    }
    list(layers = layers, delta = delta)
}

gatedEntropy <- function(a, p) {
    y <- plogis(a)
    q <- -expm1(-y^2)
    s <- plogis((log(q) + y^2 + qlogis(p$gate_noise)) / p$tau)
    s_slope <- s * (1 - s) * (2 * y * (1 - q) / q + 2 * y) / p$tau
    o <- if (p$zero_inflation) y * s else y
    o_slope <- if (p$zero_inflation) s + y * s_slope else 1
    kept <- if (p$clip_output) pmin(pmax(o, 1e-7), 1 - 1e-7) else o
    x <- p$target
    share <- p$gene_weight / ncol(x)
    slope <- ((1 - x) / (1 - kept) - x / kept) * o_slope * y * (1 - y)
    list(
        loss = -sum(share * (x * log(kept) + (1 - x) * log1p(-kept))),
        slope = share * slope * (kept == o), clipped = sum(kept != o)
    )
}

# `law` holds the logs of lambda and of the size.
dropChance <- function(share, law, zero_inflation) {
    zero_inflation * exp(-exp(law[1]) * log2(1 + 1e6 * share)^2)
}

# dnbinom() written out, since amounts such as FPKM are not whole.
logCountChance <- function(x, share, depth, law, zero_inflation) {
    size <- exp(law[2])
    mu <- share * depth
    drawn <- lgamma(x + size) - lgamma(size) - lgamma(x + 1) -
        size * log1p(mu / size) + x * log(mu / (mu + size))
    dropped <- dropChance(share, law, zero_inflation)
    ifelse(
        x > 0, log1p(-dropped) + drawn,
        log(dropped + (1 - dropped) * exp(drawn))
    )
}

# Each entry's slopes are taken numerically, so no algebra is trusted. A logit
# is held within bounds, and keeps its slope at the upper one.
countLoss <- function(raw, law, p) {
    a <- pmin(pmax(raw, -25), 2)
    depth <- rep(p$depth, each = nrow(a))
    lossAt <- function(h) {
        -p$gene_weight / ncol(a) * logCountChance(
            p$target, exp(a + h[1]), depth, law + h[-1], p$zero_inflation
        )
    }
    slopes <- lapply(1:3, function(i) {
        h <- 1e-4 * (1:3 == i)
        (lossAt(h) - lossAt(-h)) / 2e-4
    })
    list(
        loss = sum(lossAt(c(0, 0, 0))), slope = slopes[[1]] * (raw >= -25),
        law_slope = vapply(slopes[-1], sum, 0), clipped = sum(a != raw)
    )
}

# Hidden layers, and then a linear one that also reads their first `skip`
# inputs. `back` takes a gradient in the output to the layers and the input.
skipChain <- function(layers, x, rectify, skip) {
    last <- length(layers)
    values <- forwardChain(layers[-last], x, rectify)
    hidden <- rbind(values[[last]], x[seq_len(skip), , drop = FALSE])
    back <- function(delta) {
        top <- backwardChain(layers[last], list(hidden), delta, FALSE)
        own <- seq_len(nrow(values[[last]]))
        rest <- backwardChain(
            layers[-last], values, top$delta[own, , drop = FALSE], rectify
        )
        carried <- seq_len(skip)
        rest$delta[carried, ] <- rest$delta[carried, ] + top$delta[-own, ]
        list(layers = c(rest$layers, top$layers), delta = rest$delta)
    }
    output <- layers[[last]]$weight %*% hidden + layers[[last]]$bias
    list(hidden = hidden, output = output, back = back)
}

# The published recipe's first layer is linear, and it skips nothing.
referenceEncoder <- function(net, x, paper = FALSE) {
    rectify <- !paper | seq_along(net$encoder) > 1
    skipChain(net$encoder, x, rectify, if (paper) 0 else nrow(x))
}

# The default recipe's genes also read the point, and a short design.
referenceDecoder <- function(net, z, design, paper = FALSE) {
    genes <- list(weight = t(net$output$weight), bias = net$output$bias)
    skipChain(
        c(net$decoder, list(genes)), rbind(z, design),
        rep(TRUE, length(net$decoder)),
        if (paper) 0 else nrow(z) + NROW(design) * (NROW(design) <= 32)
    )
}

# The sampled point, the KL term, and the way back to the encoder's output.
referenceLatent <- function(head, p) {
    axes <- seq_len(nrow(p$latent_noise))
    mu <- head[axes, , drop = FALSE]
    raw <- head[-axes, , drop = FALSE]
    learned <- p$variance == "learned"
    v <- if (!learned) 1 else if (p$paper) log1p(exp(raw)) else raw
    offset <- exp(v / 2) * p$latent_noise
    weight <- p$kl_weight / ncol(mu)
    back <- function(delta) {
        in_z <- delta[axes, , drop = FALSE]
        in_v <- (in_z * offset + weight * expm1(v)) / 2
        if (learned && p$paper) in_v <- in_v * plogis(raw)
        rbind(in_z + weight * mu, if (learned) in_v)
    }
    kl <- weight * sum(mu^2 + exp(v) - 1 - v) / 2
    list(z = mu + offset, kl = kl, back = back)
}

# Adds the L1 penalty on the first layer, or the prior on the genes' weights.
penalised <- function(gradient, net, p) {
    if (p$paper) {
        w <- net$encoder[[1]]$weight
        gradient$encoder[[1]]$weight <-
            gradient$encoder[[1]]$weight + p$l1 * sign(w)
        return(list(penalty = p$l1 * sum(abs(w)), gradient = gradient))
    }
    w <- net$output$weight
    drawn <- replace(numeric(ncol(w)), p$genes, p$gene_weight)
    pull <- sweep(w, 2, drawn * p$gene_prior / p$n_cells, `*`)
    gradient$output$weight <- gradient$output$weight + pull
    list(penalty = sum(pull * w) / 2, gradient = gradient)
}

# Returns the parts of the loss, and its gradient in the shape of `net`.
referenceStep <- function(net, p) {
    encoder <- referenceEncoder(net, p$input, p$paper)
    latent <- referenceLatent(encoder$output, p)
    decoder <- referenceDecoder(net, latent$z, p$design, p$paper)
    a <- decoder$output[p$genes, , drop = FALSE]
    fit <- if (p$paper) gatedEntropy(a, p) else countLoss(a, net$likelihood, p)

    delta <- 0 * decoder$output
    delta[p$genes, ] <- fit$slope
    back <- decoder$back(delta)
    last <- length(back$layers)
    genes <- back$layers[[last]]
    whole <- penalised(list(
        encoder = encoder$back(latent$back(back$delta))$layers,
        decoder = back$layers[-last],
        output = list(weight = t(genes$weight), bias = genes$bias),
        likelihood = fit$law_slope
    ), net, p)
    list(
        loss = c(fit$loss, latent$kl, whole$penalty),
        gradient = whole$gradient, clipped = fit$clipped
    )
}

referenceInput <- function(x, depth = 0) {
    x <- as.matrix(x)
    if (depth > 0) x <- sweep(x, 2, depth / colSums(x), `*`)
    x <- log2(1 + x)
    sweep(x, 2, apply(x, 2, max), `/`)
}

referenceMolecule <- function(cell) {
    values <- sort(cell[cell > 0])
    low <- values[seq_len(length(values) %/% 4 + 1)]
    runs <- rle(low)
    steps <- c(runs$values[which.max(runs$lengths)], values[1], 1)
    fits <- vapply(steps, function(step) {
        mean(abs(values / step - pmax(1, round(values / step))) < 0.02) >= 0.8
    }, NA)
    if (max(low) == values[1] || values[1] == 1 && fits[3]) return(values[1])
    c(steps[fits], max(low))[1]
}

asMolecules <- function(x) {
    x <- as.matrix(x)
    sweep(x, 2, apply(x, 2, referenceMolecule), `/`)
}

# The covariates, and then an indicator for each level of each variable. They
# are ordered by their value in the `first` cell, and by their number of levels.
designRows <- function(design, first = 1,
                       covariates = order(design$covariates[first, ])) {
    levels <- lapply(asplit(design$batches, 2), function(level) {
        outer(seq_len(max(level)), c(level), `==`)
    })
    do.call(rbind, c(
        list(t(design$covariates[, covariates, drop = FALSE])),
        levels[order(vapply(levels, nrow, 0))]
    ))
}
