# Format 2, which release 0.99.1 wrote, as data of today's format. No other code
# knows that it existed.

upgradeFormat2Fit <- function(fit) {
    model <- fit$model
    model[c("format_version", "checksum", "novelty")] <- NULL
    model$engine <- upgradeFormat2Engine(model$engine)
    model$engine$atlas <- withPlacesOnRecord(model$engine$atlas, fit)
    # A cell's smallest value was a molecule, and only exact values were proof.
    model$scale$rule <- list(molecule_quantile = 0, most_misfit = 0.002)
    model$scale$partial <- integer()
    fit$model <- seal(model)
    fit
}

# Cells beyond the sketch were placed by another rule, and keep those places.
withPlacesOnRecord <- function(atlas, fit) {
    places <- list(other_latent = fit[["latent"]], other_map = fit$embedding)
    intact <- vapply(places, function(x) is.numeric(x) && is.matrix(x), NA)
    if (length(atlas$map$bytes) == 0 || !all(intact)) return(atlas)
    atlas[names(places)] <- lapply(places, function(x) {
        packFloats(t(x[-fit$model$trained, , drop = FALSE]))
    })
    atlas
}

upgradeFormat2Engine <- function(engine) {
    engine$atlas <- c(
        engine$atlas[c("latent", "map", "handicap", "n_neighbours")],
        list(other_latent = NO_FLOATS, other_map = NO_FLOATS)
    )
    engine$novelty <- cpp_novelty_options()
    engine$design$covariate_order <- seq_len(engine$design$n_covariates) - 1
    engine$design$variable_order <- seq_along(engine$design$n_levels) - 1
    withExperts(engine)
}

# Its corrections were a chain: the covariates, and then for each variable the
# levels' shifts and a `narrowing` of all scores. Each link becomes a mixture of
# experts. The narrowings are linear, and go into the layers that read scores.
withExperts <- function(engine) {
    old <- engine$corrections
    n_covariates <- engine$design$n_covariates
    chain <- if (n_covariates > 0) list(covariateExperts(old$covariates))
    narrowed <- diag(engine$first$layer$bias$dim[1])
    for (variable in seq_along(old$batches)) {
        own <- old$batches[[variable]]
        shifted <- vapply(own$shifts, function(x) length(x$moves$bytes) > 0, NA)
        chain <- c(chain, lapply(which(shifted), function(level) {
            shiftExperts(
                own$shifts[[level]], variable, level, narrowed, n_covariates
            )
        }))
        if (length(own$narrowing$bytes) == 0) next
        narrowed <- unpackFloats(own$narrowing) %*% narrowed
    }
    engine$corrections <- list(
        depth = old$depth, design = as.list(chain),
        options = cpp_mixture_options()
    )
    if (all(narrowed == diag(nrow(narrowed)))) return(engine)
    withNarrowedInput(engine, narrowed)
}

# `reads` maps the gate's input to the space that the landmarks lie in.
landmarkGate <- function(landmarks, reads) {
    places <- unpackFloats(landmarks$places)
    list(
        weight = packFloats(2 * crossprod(places, reads) / landmarks$width),
        bias = packFloats(-colSums(places^2) / landmarks$width)
    )
}

covariateExperts <- function(effects) {
    common <- unpackFloats(effects$slopes)
    list(
        gate = landmarkGate(
            effects$landmarks, cbind(diag(nrow(common)), -common)
        ),
        batches = list(),
        slopes = lapply(seq_along(effects$local), function(i) {
            packFloats(-unpackFloats(effects$local[[i]]) - common[, i])
        })
    )
}

shiftExperts <- function(shift, variable, level, narrowed, n_covariates) {
    moves <- solve(narrowed, unpackFloats(shift$moves))
    unread <- matrix(0, nrow(narrowed), n_covariates)
    list(
        gate = landmarkGate(shift$landmarks, cbind(narrowed, unread)),
        batches = list(list(
            variable = variable - 1, level = level - 1,
            logits = packFloats(numeric(ncol(moves))), moves = packFloats(moves)
        )),
        slopes = list()
    )
}

# Each of these three reads the scores in the last columns of its weights.
withNarrowedInput <- function(engine, narrowed) {
    reading <- function(layer) {
        weight <- unpackFloats(layer$weight)
        own <- utils::tail(seq_len(ncol(weight)), nrow(narrowed))
        weight[, own] <- weight[, own, drop = FALSE] %*% narrowed
        replace(layer, "weight", list(packFloats(weight)))
    }
    ends <- c(1, length(engine$network$encoder))
    engine$network$encoder[ends] <- lapply(
        engine$network$encoder[ends], reading
    )
    engine$space$scored <- reading(engine$space$scored)
    engine$reference <- packFloats(
        solve(narrowed, unpackFloats(engine$reference))
    )
    engine
}

# The default recipe's trainer has changed, so such a checkpoint is `obsolete`.
upgradeFormat2Checkpoint <- function(saved) {
    if (!identical(saved$identity$settings$recipe, "fast")) return(saved)
    list(obsolete = TRUE, identity = saved$identity["settings"])
}
