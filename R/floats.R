# Matrices of single precision, as the engine saves them: list(dim, bytes).

NO_FLOATS <- list(dim = c(0L, 0L), bytes = raw())

packFloats <- function(x) {
    list(
        dim = c(NROW(x), NCOL(x)),
        bytes = writeBin(as.double(x), raw(), size = 4)
    )
}

unpackFloats <- function(packed) {
    array(readBin(packed$bytes, "double", prod(packed$dim), 4), packed$dim)
}

joinFloats <- function(parts) {
    widths <- vapply(parts, function(part) part$dim[2], 0L)
    list(
        dim = c(parts[[1]]$dim[1], sum(widths)), bytes = collect(parts, "bytes")
    )
}

floatColumns <- function(packed, columns) {
    height <- 4 * packed$dim[1]
    at <- rep((columns - 1) * height, each = height) + seq_len(height)
    list(dim = c(packed$dim[1], length(columns)), bytes = packed$bytes[at])
}
