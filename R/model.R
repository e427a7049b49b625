# The fields of a model. No other file knows them, but for the one that builds
# them from an older format. `engine` is a Model of src/model/model.h.

# `rows` describes the training data's rows: their `genes`, each one's `role`
# and its usual `share` of a cell's total. `cells` holds the `codes` and the
# `design` of all the fit's cells.
newModel <- function(engine, rows, scale, origin, factors, cells, trained) {
    seal(list(
        engine = engine, genes = rows$genes, role = rows$role,
        share = rows$share, scale = scale, origin = origin, factors = factors,
        codes = cells$codes, design = cells$design, trained = trained
    ))
}

modelEngine <- function(model) model$engine

# The names of the training data's rows, or NULL.
modelGenes <- function(model) model$genes

modelRoles <- function(model) model$role

modelShares <- function(model) model$share

# For each row of the training data, whether the model reads it.
modelledRows <- function(model) model$role >= 0

# Their names, as R code for a message.
MODELLED_GENES_CODE <- "fit$model$genes[fit$model$role >= 0]"

# As describeScale() made it.
modelScale <- function(model) model$scale

scalesByDepth <- function(model) model$scale$depth > 0

# The source's `origin`: its layer, then its group. Either may be NA.
modelOrigin <- function(model) as.character(model$origin)[1:2]

# As describeFactors() made it.
modelFactors <- function(model) model$factors

mostPooledCells <- function(model) model$engine$novelty$most_cells

fittedCells <- function(model) model[c("codes", "design")]

countFittedCells <- function(model) model$codes$points$dim[2]

countTrainedCells <- function(model) length(model$trained)

# Their places among the fit's cells.
trainedCells <- function(model) model$trained

trainedSizes <- function(model) floatColumns(model$codes$sizes, model$trained)

# The encoder's means for some of the fit's cells, as packed floats.
codePoints <- function(model, cells) floatColumns(model$codes$points, cells)

# Of the map, and of the latent space.
countDimensions <- function(model) {
    atlas <- model$engine$atlas
    latent <- atlas$latent$dim[1]
    c(if (length(atlas$map$bytes) > 0) atlas$map$dim[1] else latent, latent)
}

hasGate <- function(model) model$engine$readout[[1]]$zero_inflation

# NULL, or for a model of counts the `depth` and `log_base` of its values.
countReadout <- function(model) model$engine$readout[["counts"]]

withFirstLayer <- function(engine, first) replace(engine, "first", list(first))

newCodes <- function(points, peak, total, molecules) {
    list(
        points = packFloats(t(points)),
        sizes = packFloats(rbind(peak, total, molecules))
    )
}

joinCodes <- function(parts) {
    lapply(c(points = "points", sizes = "sizes"), function(name) {
        joinFloats(lapply(parts, `[[`, name))
    })
}

# Codes for cells of the fit's usual size, each the mean of those of the cells
# in a row of `near`.
blendCodes <- function(model, near) {
    points <- unpackFloats(floatColumns(model$codes$points, c(near)))
    points <- rowsum(t(points), c(row(near))) / ncol(near)
    usualCodes(model, points)
}

usualCodes <- function(model, points) {
    some <- spreadSample(countFittedCells(model), 5000)
    sizes <- unpackFloats(floatColumns(model$codes$sizes, some))
    usual <- lapply(apply(sizes, 1, stats::median), rep, nrow(points))
    newCodes(points, usual[[1]], usual[[2]], usual[[3]])
}

mapIsCodes <- function(model) length(model$engine$atlas$map$bytes) == 0
