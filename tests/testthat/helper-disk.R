# A matrix as a `source` on disk, beside the number of cells in its `reads`.
countingSource <- function(x) {
    disk <- list2env(list(reads = 0))
    disk$source <- newSource(dim(x), dimnames(x), function(cells) {
        disk$reads <- disk$reads + length(cells)
        list(x = x[, cells, drop = FALSE], cells = seq_along(cells))
    }, on_disk = TRUE)
    disk
}
