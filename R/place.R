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
    source <- inOneUnit(source, told$batch, logged)
    scale <- guessNewScale(model, source, logged)
    view <- viewOf(model, source, scale, resources$n_threads, told$batch)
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
