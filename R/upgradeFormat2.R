# Format 2, which release 0.99.1 wrote, as data of today's format. No other code
# knows that it existed.

upgradeFormat2Fit <- function(fit) {
    model <- fit$model
    model[c("format_version", "checksum")] <- NULL
    model$engine <- upgradeFormat2Engine(model$engine)
    fit$model <- seal(model)
    fit
}

upgradeFormat2Engine <- function(engine) engine

# The default recipe's trainer has changed, so such a checkpoint is `obsolete`.
upgradeFormat2Checkpoint <- function(saved) {
    if (!identical(saved$identity$settings$recipe, "fast")) return(saved)
    list(obsolete = TRUE, identity = saved$identity["settings"])
}
