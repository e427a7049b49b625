# The saved form of models and checkpoints: plain R data, with a version and a
# checksum. To change it, raise the version, migrate older ones in checkSeal(),
# and add fixtures.

FORMAT_VERSION <- 1L

seal <- function(content, class = NULL) {
    structure(
        c(content, list(
            format_version = FORMAT_VERSION, checksum = checksum(content)
        )),
        class = class
    )
}

checkSeal <- function(sealed, what) {
    version <- if (is.list(sealed)) sealed[["format_version"]]
    if (is.numeric(version) && isTRUE(version > FORMAT_VERSION)) {
        fail(
            what, " has format ", version, ", from a newer vasc. Update the ",
            "package to open it."
        )
    }
    added <- names(sealed) %in% c("format_version", "checksum")
    content <- unclass(sealed)[!added]
    if (!identical(version, FORMAT_VERSION) ||
            !identical(sealed[["checksum"]], checksum(content))) {
        fail(what, " is damaged: it has changed since it was made.")
    }
}

# Of the values and their names alone: serialize() also records how R held them.
checksum <- function(x) {
    bytes <- if (is.list(x)) {
        charToRaw(paste(names(x), vapply(x, checksum, ""), collapse = ""))
    } else if (is.raw(x)) {
        x
    } else if (is.character(x)) {
        # Only ASCII is the same in every encoding that readRDS() may give.
        text <- writeBin(as.vector(x), raw(), useBytes = TRUE)
        text[text < as.raw(128)]
    } else if (is.numeric(x) || is.logical(x)) {
        writeBin(as.double(c(dim(x), x)), raw(), endian = "little")
    } else {
        raw()
    }
    cli::hash_raw_md5(bytes)
}

checkFit <- function(fit, name = "fit") {
    checkThat(
        is.list(fit) && inherits(fit, "vasc"), name,
        "a model from vasc() or getVASC()"
    )
    checkSeal(fit$model, "The model")
    map <- fit$embedding
    shape <- c(length(fit$model$peak), fit$model$engine$n_latent)
    if (!identical(dim(map), shape) || !all(is.finite(map))) {
        fail("The model is damaged: its embedding does not fit it.")
    }
}
