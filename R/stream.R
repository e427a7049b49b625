# A pass whose blocks are used in order and then dropped, so that what they add
# up to is held only once.

# Calls use(read(cells, source, ...), cells) for each run of cells in turn.
# Workers read a few blocks ahead from disk.
streamBlocks <- function(source, read, use, resources, ...) {
    if (!source$on_disk) resources$BPPARAM <- NULL
    ranges <- blockRanges(source, resources$block_size)
    param <- resources$BPPARAM
    at_once <- if (is.null(param)) 1 else 4 * BiocParallel::bpnworkers(param)
    for (round in split(ranges, (seq_along(ranges) - 1) %/% at_once)) {
        freeBlocks(source, round[[1]])
        Map(use, runEach(round, read, resources, source, ...), round)
    }
}

# As readChecked(), for every gene as it is.
readAllGenes <- function(cells, source, n_threads) {
    reading <- newReading(seq_len(source$dim[1]) - 1L)
    readChecked(cells, source, reading, n_threads)
}
