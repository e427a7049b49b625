# What the rest of the package may ask of a model.

# The names of the training data's rows, or NULL.
modelGenes <- function(model) model$genes

# For each row of the training data, whether the model reads it.
modelledRows <- function(model) model$role >= 0

# As describeScale() made it.
modelScale <- function(model) model$scale

# The source's `origin`: its layer, then its group. Either may be NA.
modelOrigin <- function(model) as.character(model$assay)[1:2]

modelBatches <- function(model) model$batches

countTrainedCells <- function(model) length(model$trained)

scalesByDepth <- function(model) modelScale(model)$depth > 0
