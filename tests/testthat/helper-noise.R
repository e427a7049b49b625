# The engine's position-based noise, written again in plain R.

times32 <- function(a, b) {
    ((a %% 2^16) * b + ((a %/% 2^16) * (b %% 2^16)) %% 2^16 * 2^16) %% 2^32
}

xorShift <- function(a, by) {
    b <- a %/% 2^by
    bitwXor(a %/% 2^16, b %/% 2^16) * 2^16 + bitwXor(a %% 2^16, b %% 2^16)
}

subkey <- function(key, position) {
    bits <- (times32(position, 0x9E3779B9) + key) %% 2^32
    bits <- times32(xorShift(bits, 16), 0x85EBCA6B)
    xorShift(times32(xorShift(bits, 13), 0xC2B2AE35), 16)
}

stepKey <- function(seed, purpose, step) {
    purposes <- c(
        "order", "dropout", "latent", "gate", "input", "layout", "genes"
    )
    subkey(subkey(subkey(1, seed), match(purpose, purposes)), step)
}

uniformAt <- function(key, position) {
    (subkey(key, position) %/% 2^9 + 0.5) / 2^23
}

# Row i and column j hold the draw at position inner[j] under the key outer[i].
uniformGrid <- function(key, outer, inner) {
    base::outer(subkey(key, outer), inner, uniformAt)
}

normalGrid <- function(key, outer, inner) {
    sqrt(-2 * log(uniformGrid(key, outer, 2 * inner))) *
        cos(2 * pi * uniformGrid(key, outer, 2 * inner + 1))
}

wholeBelow <- function(n, key, position) (subkey(key, position) * n) %/% 2^32

shuffled <- function(n, key) {
    order <- seq_len(n)
    for (i in n:2) {
        pair <- c(i, wholeBelow(i, key, i) + 1)
        order[pair] <- order[rev(pair)]
    }
    order
}
