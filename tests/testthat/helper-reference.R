# The model in double-precision R, from its definition. It shares no code with
# the engine. Activations are features x cells; `p` holds one step's constants.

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

gatedEntropy <- function(raw, p) {
    a <- if (p$clip_output) raw else pmin(pmax(raw, -14), 14)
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
        slope = share * slope * (kept == o) * (a == raw),
        clipped = sum(kept != o)
    )
}

# The gradient in the means of a loss whose slope in the squared distance from
# cell i to cell j is slope[i, j].
throughSquares <- function(mu, slope) {
    both <- slope + t(slope)
    2 * (sweep(mu, 2, rowSums(both), `*`) - mu %*% both)
}

layoutTerms <- function(mu, p) {
    n <- ncol(mu)
    squares <- as.matrix(dist(t(mu)))^2
    partner <- cbind(seq_len(n), (seq_len(n) + n / 2 - 1) %% n + 1)
    neighbour <- 0
    slope <- matrix(0, n, n)
    for (s in list(c(p$layout[1], 1, 4), c(p$layout[2], 36, 1))) {
        k <- (1 - diag(n)) / (1 + s[2] * squares)
        neighbour <- neighbour +
            s[1] * mean(log(rowSums(k)) - s[3] * log(k[partner]))
        slope <- slope - s[1] * s[2] * k^2 / rowSums(k) / n
        slope[partner] <- slope[partner] + prod(s) * k[partner] / n
    }
    pair <- cbind(seq_len(n), seq_len(n) %% n + 1)
    drawn <- sqrt(squares[pair] + 1e-4)
    error <- drawn - as.matrix(dist(t(p$outline)))[pair]
    slope[pair] <- slope[pair] + p$layout[3] * error / (2 * drawn * n)
    gap <- mu - p$anchors
    list(
        loss = c(
            neighbour, p$layout[3] * mean(error^2) / 2,
            p$layout[4] * sum(gap^2) / (2 * n)
        ),
        slope = throughSquares(mu, slope) + p$layout[4] * gap / n
    )
}

# Returns the parts of the loss, and its gradient in the shape of `net`.
referenceStep <- function(net, p) {
    axes <- seq_len(p$ncomponents)
    shown <- seq_len(ncol(p$target))
    depth <- length(net$encoder)
    bends <- seq_len(depth) < depth & (p$solved | seq_len(depth) > 1)
    encoded <- forwardChain(net$encoder, p$input, bends)
    head <- encoded[[depth + 1]]
    means <- p$latent_scale * head[axes, , drop = FALSE]
    mu <- means[, shown, drop = FALSE]
    learned <- p$variance == "learned"
    v <- if (learned) log1p(exp(head[-axes, shown, drop = FALSE])) else 1
    offset <- exp(v / 2) * p$latent_noise

    all_bent <- rep(TRUE, length(net$decoder))
    z <- rbind((mu + offset) / p$latent_scale, p$indicators)
    decoded <- forwardChain(net$decoder, z, all_bent)
    hidden <- decoded[[length(decoded)]]
    weight <- net$output$weight[, p$genes, drop = FALSE]
    fit <- gatedEntropy(crossprod(weight, hidden) + net$output$bias[p$genes], p)
    kl <- p$kl_weight / length(shown)
    layout <- list(loss = c(0, 0, 0), slope = 0 * means)
    if (p$solved) layout <- layoutTerms(means, p)

    output <- lapply(net$output, `*`, 0)
    output$weight[, p$genes] <- tcrossprod(hidden, fit$slope)
    output$bias[p$genes] <- rowSums(fit$slope)
    decoder <- backwardChain(
        net$decoder, decoded, weight %*% fit$slope, all_bent
    )
    in_z <- decoder$delta[axes, , drop = FALSE] / p$latent_scale
    delta <- 0 * head
    delta[axes, shown] <- in_z + kl * mu
    delta[axes, ] <- p$latent_scale * (delta[axes, ] + layout$slope)
    if (learned) {
        delta[-axes, shown] <- (in_z * offset + kl * expm1(v)) / 2 *
            plogis(head[-axes, shown])
    }
    encoder <- backwardChain(net$encoder, encoded, delta, bends)$layers
    first <- net$encoder[[1]]$weight
    encoder[[1]]$weight <- encoder[[1]]$weight + p$l1 * sign(first)
    list(
        loss = c(
            fit$loss, kl * sum(mu^2 + exp(v) - 1 - v) / 2,
            p$l1 * sum(abs(first)), layout$loss
        ),
        gradient = list(
            encoder = encoder, decoder = decoder$layers, output = output
        ),
        clipped = fit$clipped
    )
}

referenceInput <- function(x, depth = 0) {
    x <- as.matrix(x)
    if (depth > 0) x <- sweep(x, 2, depth / colSums(x), `*`)
    x <- log2(1 + x)
    sweep(x, 2, apply(x, 2, max), `/`)
}
