# New cells through a fitted model: their genes, scale and batches are brought
# to its own, and then each is placed by itself.

# As the engine takes them. `cells` are the blocks' places in the design.
newCells <- function(blocks, reading, design, cells) {
    list(blocks = blocks, reading = reading, design = designOf(design, cells))
}

joinPlaced <- function(parts, cells) {
    joined <- function(name) {
        if (length(parts) == 1) return(parts[[1]][[name]])
        collect(parts, name, rbind)
    }
    placed <- list(embedding = nameAxes(joined("embedding"), cells))
    if (is.null(parts[[1]]$latent)) return(placed)
    # The blocks' garbage would otherwise still be there beside both copies.
    if (nrow(placed$embedding) > 2e5) gc()
    latent <- joined("latent")
    own <- !identical(dim(latent), dim(placed$embedding)) ||
        any(latent != placed$embedding)
    dimnames(latent) <- axisNames(latent, cells, if (own) "latent" else "VASC")
    codes <- joinCodes(lapply(parts, `[[`, "codes"))
    c(placed, list(latent = latent, codes = codes))
}

axisNames <- function(x, cells, stem) {
    list(cells, paste0(stem, seq_len(ncol(x))))
}

nameAxes <- function(x, cells) `dimnames<-`(x, axisNames(x, cells, "VASC"))

# One checked pass. `told` holds the cells' `batch` and `covariates`, if known.
placeCells <- function(model, source, told, logged, novelty, resources) {
    checkFlag(logged, na = TRUE)
    scale <- guessNewScale(model, source, logged)
    view <- viewOf(model, source, scale, resources$n_threads)
    view <- alignBatches(view, modelFactors(model), source, told, resources)
    known <- if (novelty) {
        list(
            measures = modelNovelty(model)$training,
            ambient = ambientReference(model, view$rows)
        )
    }
    parts <- overBlocks(
        source, placeBlock, resources, view = view, known = known
    )
    survey <- mergeSurveys(parts)
    used <- paste("rownames(newdata) %in%", MODELLED_GENES_CODE)
    checkNoEmptyCells(survey, source, "newdata", used)
    found <- checkNewScale(model, logged, source, survey)
    if (found != scale$logged) {
        return(placeCells(model, source, told, found, novelty, resources))
    }
    placed <- joinPlaced(parts, source$cells)
    placed$design <- view$own_design
    if (novelty) {
        placed$novelty <- noveltyOf(parts, placed, model, view, resources)
    }
    placed
}

# The cells of each unseen batch are judged together.
noveltyOf <- function(blocks, placed, model, view, resources) {
    measures <- lapply(blocks, `[[`, "measures")
    scale <- modelNovelty(model)
    parts <- noveltyParts(list(
        own = collect(measures, "own", rbind),
        nearby = collect(measures, "nearby", rbind)
    ), scale, view$reading$measured_share)
    scores <- scoreNovelty(parts, scale)
    for (batch in view$unseen) {
        own <- function(x) x[batch$cells, , drop = FALSE]
        scores[batch$cells] <- noveltyWithin(
            own(parts), scale, own(placed$latent), batch, resources$n_threads
        )
    }
    scores <- pmax(scores, collect(blocks, "ambient"))
    stats::setNames(scores, rownames(placed$latent))
}

# `known` is NULL, or what novelty needs of the training cells.
placeBlock <- function(cells, source, view, known, n_threads) {
    part <- readChecked(cells, source, view$reading, n_threads)
    given <- newCells(list(part$block), view$reading, view$design, cells)
    part$block <- NULL
    placed <- cpp_place(view$engine, given, known$measures, n_threads)
    placed$ambient <- if (!is.null(known)) {
        scoreAmbient(given, placed, view$engine, known$ambient, n_threads)
    }
    c(part, placed)
}

# Below this share of the first layer's information, places are unreliable.
LEAST_INFORMATION <- 0.15

# The `engine` and the `reading` for a source, and the model's `rows` for its
# own. A gene that it lacks was not measured, so depth and projection do without
# it.
viewOf <- function(model, source, scale, n_threads) {
    rows <- matchRows(model, source)
    role <- modelRoles(model)
    absent <- setdiff(seq_along(role), rows)
    reading <- readingAt(
        replace(role[rows], is.na(rows), ROLES[["unknown"]]), scale,
        sum(role >= 0), max(1e-3, 1 - sum(modelShares(model)[absent]))
    )
    engine <- modelEngine(model)
    absent <- absent[role[absent] >= 0]
    if (length(absent) > 0) {
        rest <- cpp_without_genes(engine, role[absent] + 1L, n_threads)
        left <- 1 - rest$lost
        if (left < LEAST_INFORMATION) failOnAbsent(model, source, absent)
        engine <- withFirstLayer(engine, rest$first)
    }
    list(engine = engine, reading = reading, rows = rows)
}

failOnAbsent <- function(model, source, absent) {
    fail(
        "The data lack ", withCommas(length(absent)), " of the model's ",
        withCommas(sum(modelledRows(model))), " genes, such as ",
        listSome(modelGenes(model)[absent], 3), "; they have ",
        listSome(source$genes, 3), ". Too little is left to place cells by. ",
        "Fit the model on the genes that both have, with `subset_row`."
    )
}

# Adds the cells' `design`. Each batch that the model has not seen gets a shift
# of its own, as a level of one more variable.
alignBatches <- function(view, factors, source, told, resources) {
    n <- source$dim[2]
    batch <- told$batch
    names(batch) <- nameLike(names(batch), names(factors$levels))
    view$own_design <- view$design <- designFor(
        factors, n, batch, pairCovariates(factors, told$covariates)
    )
    if (is.null(batch)) return(view)
    given <- names(factors$levels) %in% names(batch)
    unknown <- view$design$batches == NO_LEVEL
    several <- lengths(factors$levels) > 1
    unseen <- rowSums(unknown[, given | several, drop = FALSE]) > 0 |
        !all(names(batch) %in% names(factors$levels))
    groups <- split(which(unseen), joinVariables(batch)[unseen], drop = TRUE)
    view$unseen <- lapply(unname(groups), alignBatch, view, source, resources)
    level <- rep(NO_LEVEL, n)
    level[unlist(groups)] <- rep(seq_along(groups), lengths(groups))
    view$design$batches <- cbind(view$design$batches, level)
    shifts <- lapply(view$unseen, `[[`, "shift")
    view$engine <- withShifts(view$engine, shifts)
    view
}

# By some of its `cells`, whose places among them are `sampled`.
alignBatch <- function(cells, view, source, resources) {
    sampled <- spreadSample(length(cells), SKETCH$pilot)
    parts <- readSample(cells[sampled], source, view$reading, resources)
    given <- newCells(
        lapply(parts, `[[`, "block"), view$reading, view$design, cells[sampled]
    )
    c(
        list(cells = cells, sampled = sampled),
        cpp_align(view$engine, given, resources$n_threads)
    )
}
