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

# `told` holds the cells' `batch` and `covariates`, if known.
placeCells <- function(model, source, told, logged, novelty, resources) {
    query <- placeQuery(model, source, told, logged, novelty, resources)
    placed <- query$placed
    if (novelty) placed$novelty <- noveltyOf(query, model, resources)
    placed
}

# One checked pass. Returns the `placed` cells, the `source` and the `view`
# that they were read through, and if asked for their novelty `alone`.
placeQuery <- function(model, source, told, logged, alone, resources) {
    checkFlag(logged, na = TRUE)
    given <- source
    source <- inOneUnit(source, told$batch, logged)
    scale <- guessNewScale(model, source, logged)
    view <- viewOf(model, source, scale, resources$n_threads, told$batch)
    view <- alignBatches(view, modelFactors(model), source, told, resources)
    usual <- if (alone) {
        usualGaps(model, view, source$dim[2], resources$n_threads)
    }
    parts <- overBlocks(
        source, placeBlock, resources, view = view, usual = usual
    )
    survey <- mergeSurveys(parts)
    used <- paste("rownames(newdata) %in%", MODELLED_GENES_CODE)
    checkNoEmptyCells(survey, source, "newdata", used)
    found <- checkNewScale(model, logged, source, survey)
    if (found != scale$logged) {
        return(placeQuery(model, given, told, found, alone, resources))
    }
    placed <- joinPlaced(parts, source$cells)
    placed$design <- view$own_design
    list(
        placed = placed, source = source, view = view,
        alone = collect(parts, "novelty")
    )
}

placeBlock <- function(cells, source, view, usual, n_threads) {
    part <- readChecked(cells, source, view$reading, n_threads)
    given <- newCells(list(part$block), view$reading, view$design, cells)
    part$block <- NULL
    c(part, cpp_place(view$engine, given, usual, n_threads))
}
