# The saved form of models and checkpoints: plain R data, with a version and a
# checksum. This is the one place that opens them. To change the form, raise the
# version, add a step like R/upgradeFormat2.R, and add fixtures.

FORMAT_VERSION <- 3L

seal <- function(content, class = NULL) {
    structure(
        c(content, list(
            format_version = FORMAT_VERSION, checksum = checksum(content)
        )),
        class = class
    )
}

# Verifies a model or a checkpoint, and returns its format.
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
    intact <- if (identical(version, 1L)) {
        isIntactFormat1(content, sealed[["checksum"]])
    } else {
        (identical(version, 2L) || identical(version, FORMAT_VERSION)) &&
            identical(sealed[["checksum"]], checksum(content))
    }
    if (!intact) fail(what, " is damaged: it has changed since it was made.")
    version
}

# Of the values and their names alone: serialize() also records how R held them.
checksum <- function(x) {
    hash <- function(bytes) {
        digest::digest(bytes, algo = "xxhash64", serialize = FALSE)
    }
    bytesOf <- function(x) {
        if (is.list(x)) {
            parts <- c(list(as.character(names(x))), length(x), unclass(x))
            return(unlist(lapply(parts, bytesOf), use.names = FALSE))
        }
        # Single precision, since a file of text rounds a double's last digit.
        # That digit would decide for a mean of two floats, but for the factor.
        if (is.double(x)) x <- pi * x
        bytes <- plainBytes(x, size = 4)
        if (length(bytes) > 1e4) charToRaw(hash(bytes)) else bytes
    }
    hash(bytesOf(x))
}

plainBytes <- function(x, size) {
    if (is.raw(x)) return(x)
    if (is.character(x)) {
        # Only ASCII is the same in every encoding that readRDS() may give.
        text <- writeBin(as.vector(x), raw(), useBytes = TRUE)
        return(text[text < as.raw(128)])
    }
    if (!is.numeric(x) && !is.logical(x)) return(raw())
    writeBin(c(dim(x), as.double(x)), raw(), size, endian = "little")
}

# The fit in today's format.
openFit <- function(fit, name = "fit") {
    checkThat(
        is.list(fit) && inherits(fit, "vasc"), name,
        "a model from vasc() or getVASC()"
    )
    version <- checkSeal(fit$model, "The model")
    if (version < 2) fit <- upgradeFormat1Fit(fit)
    if (version < 3) fit <- upgradeFormat2Fit(fit)
    n <- countFittedCells(fit$model)
    sizes <- countDimensions(fit$model)
    checkCoordinates(fit$embedding, c(n, sizes[1]), "embedding")
    checkCoordinates(fit[["latent"]], c(n, sizes[2]), "latent space")
    fit
}

checkCoordinates <- function(x, shape, what) {
    if (!is.numeric(x) || !identical(dim(x), shape) || !is.finite(sum(x))) {
        fail("The model is damaged: its ", what, " does not fit it.")
    }
}

# The checkpoint in today's format.
readCheckpoint <- function(path) {
    what <- paste("The checkpoint", listSome(path))
    saved <- tryCatch(readRDS(path), error = function(e) NULL)
    if (!inherits(saved, "vasc_checkpoint")) {
        fail(
            what, " is damaged, or is some other file. Remove it, or choose ",
            "another name."
        )
    }
    version <- checkSeal(saved, what)
    if (version < 2) saved <- upgradeFormat1Checkpoint(saved)
    if (version < 3) saved <- upgradeFormat2Checkpoint(saved)
    saved
}
