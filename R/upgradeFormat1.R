# Format 1, which release 0.99.0 wrote, as data of format 2. No other code knows
# that it existed.

isIntactFormat1 <- function(content, stated) {
    md5 <- function(x) {
        cli::hash_raw_md5(if (is.list(x)) {
            charToRaw(paste(names(x), vapply(x, md5, ""), collapse = ""))
        } else {
            plainBytes(x, size = 8)
        })
    }
    identical(stated, md5(content)) || wasSavedAsText(content)
}

# Text keeps 16 digits, which its checksum cannot survive. Of numbers that were
# never text, about half change when they are written so.
wasSavedAsText <- function(content) {
    numbers <- rapply(content, function(x) if (is.double(x)) as.vector(x))
    numbers <- unique(numbers[is.finite(numbers) & numbers %% 1 != 0])
    rewritten <- unserialize(serialize(numbers, NULL, ascii = TRUE))
    length(numbers) >= 20 && identical(rewritten, numbers)
}

upgradeFormat1Fit <- function(fit) {
    old <- fit$model
    shape <- c(length(old$peak), old$engine$n_latent)
    checkCoordinates(fit$embedding, shape, "embedding")
    levels <- if (length(old$batches) > 0) list(batch = old$batches)
    batches <- if (length(levels) > 0) as.matrix(old$batch)
    cells <- list(
        codes = newCodes(fit$embedding, old$peak, 1, 1),
        design = newDesign(shape[1], batches)
    )
    engine <- upgradeEngine(old, fit$embedding, length(levels))
    usual <- usualInputs(engine, cells, old)
    engine$first$moments <- lapply(usual[c("mean", "square")], packFloats)
    share <- replace(numeric(length(old$role)), old$role >= 0, usual$share)
    fit$latent <- fit$embedding
    fit$model <- list(
        engine = engine, genes = old$genes, role = old$role, share = share,
        scale = old$scale, origin = old$assay, factors = list(levels = levels),
        codes = cells$codes, design = cells$design, trained = old$trained
    )
    fit
}

# Whether its first layer is one of principal components.
isSolved <- function(old) length(old$engine$components$axes$bytes) > 0

upgradeEngine <- function(old, map, n_variables) {
    engine <- old$engine
    network <- withoutLatentScale(engine$network, engine)
    solved <- isSolved(old)
    first <- upgradeFirstLayer(old, network)
    if (!solved) network$encoder[[1]] <- NULL
    nothing <- list(weight = NO_FLOATS, bias = NO_FLOATS)
    n_levels <- network$decoder[[1]]$weight$dim[2] - engine$n_latent
    list(
        depth = old$scale$depth, first = first,
        corrections = upgradeShifts(engine$shifts, n_variables),
        network = c(network, list(likelihood = NO_FLOATS)),
        n_latent = engine$n_latent,
        design = list(n_covariates = 0, n_levels = rep(n_levels, n_variables)),
        readout = list(gated = engine[c("zero_inflation", "temperature")]),
        space = list(
            decoded = nothing, scored = nothing, scored_weight = 1,
            joined = nothing, turned = nothing
        ),
        atlas = list(
            latent = packFloats(t(map[old$trained, , drop = FALSE])),
            map = NO_FLOATS, handicap = NO_FLOATS, n_neighbours = 1,
            group_reach = 1, local_reach = 1, spacing = 0
        ),
        reference = if (solved) old$scores else NO_FLOATS,
        inflation = packFloats(numeric(solved * old$scores$dim[1]))
    )
}

# Its moments are filled in once the engine can decode.
upgradeFirstLayer <- function(old, network) {
    ones <- packFloats(rep(1, sum(old$role >= 0)))
    first <- list(
        layer = network$encoder[[1]], gene_scale = NO_FLOATS,
        moments = list(mean = ones, square = ones)
    )
    if (!isSolved(old)) return(first)
    components <- old$engine$components
    bias <- packFloats(-unpackFloats(components$centre))
    first$layer <- list(weight = components$axes, bias = bias)
    replace(first, "gene_scale", list(ones))
}

# The map was this many times the encoder's output.
withoutLatentScale <- function(network, engine) {
    scaled <- function(packed, by) packFloats(by * unpackFloats(packed))
    last <- length(network$encoder)
    network$encoder[[last]] <- lapply(
        network$encoder[[last]], scaled, engine$latent_scale
    )
    entry <- network$decoder[[1]]$weight
    axis <- rep(seq_len(entry$dim[2]), each = entry$dim[1]) <= engine$n_latent
    network$decoder[[1]]$weight <- scaled(entry, engine$latent_scale^-axis)
    network
}

upgradeShifts <- function(shifts, n_variables) {
    shifts <- lapply(shifts, function(shift) {
        list(
            landmarks = list(places = shift$landmarks, width = shift$width),
            moves = shift$shifts
        )
    })
    list(
        depth = list(log_molecules = NO_FLOATS, changes = list()),
        covariates = list(
            slopes = NO_FLOATS,
            landmarks = list(places = NO_FLOATS, width = 1), local = list()
        ),
        batches = rep(
            list(list(shifts = shifts, narrowing = NO_FLOATS)), n_variables
        )
    )
}

# The genes' usual values were not kept, so the decoder is asked for them.
usualInputs <- function(engine, cells, old) {
    some <- spreadSample(length(old$peak), 100)
    logs <- cpp_decode(
        upgradeFormat2Engine(engine), lapply(cells$codes, floatColumns, some),
        designOf(cells$design, some), old$role[old$role >= 0], FALSE, 1
    )
    x <- sweep(logs, 2, old$peak[some], `/`)
    # A value that is seen at all is seldom below a quarter of the peak.
    square <- x * (0.25 + 0.75 * x)
    length <- if (isSolved(old)) mean(colSums(square)) else 1
    amounts <- rowMeans(2^logs - 1)
    list(
        mean = rowMeans(x) / sqrt(length), square = rowMeans(square) / length,
        share = amounts / sum(amounts)
    )
}

# The default recipe's trainer is gone, so such a checkpoint is `obsolete`.
# `old_defaults` are settings that a call takes from it unless it sets them.
upgradeFormat1Checkpoint <- function(saved) {
    settings <- saved$identity$settings
    if (settings$n_pcs > 0) {
        return(list(obsolete = TRUE, identity = list(settings = settings)))
    }
    kept <- c(names(paperSettings(0)), "ncomponents", "seed", "keep_epochs")
    old_defaults <- list(per_million = FALSE)
    state <- saved$state
    parts <- seq_along(RECIPES$paper$loss_parts)
    weights <- lapply(state[c("value", "square", "mean")], function(network) {
        c(network, list(likelihood = NO_FLOATS))
    })
    history <- lapply(seq_len(nrow(state$history)), function(epoch) {
        state$history[epoch, parts]
    })
    list(
        identity = list(
            settings = c(
                list(recipe = "paper"), settings[names(settings) %in% kept],
                old_defaults
            ),
            data = saved$identity$data
        ),
        state = list(weights = weights, progress = list(
            step = state$step, history = history, sum = state$sum[parts],
            cells = state$cells
        )),
        snapshots = saved$snapshots, old_defaults = old_defaults
    )
}
