# The simulated cells inside other packages' objects.

quickRun <- function(object, ...) {
    runVASC(object, ..., seed = 1, control = vascControl(max_epochs = 8))
}

simulatedExperiment <- function() {
    skip_if_not_installed("SingleCellExperiment")
    SingleCellExperiment::SingleCellExperiment(
        list(logcounts = logNormalise(SIM$counts), counts = SIM$counts),
        colData = data.frame(label = SIM$cells$label, plate = rep(1:2, 60))
    )
}

simulatedSeurat <- function() {
    skip_if_not_installed("SeuratObject")
    object <- SeuratObject::CreateSeuratObject(SIM$counts)
    object$label <- SIM$cells$label
    object$plate <- rep(c("a", "b"), 60)
    object
}

splitSeurat <- function(object = simulatedSeurat()) {
    skip_if_not_installed("SeuratObject", "5.0.0")
    object[["RNA"]] <- split(object[["RNA"]], f = object$plate)
    object
}

# All of a source's values, named.
valuesIn <- function(source) {
    x <- as.matrix(compactBlock(source$read(seq_len(source$dim[2])))$x)
    `dimnames<-`(x, list(source$genes, source$cells))
}
