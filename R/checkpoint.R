# Checkpoints: the training state, with what identifies the fit it belongs to.

# The seed and checkpoint file of each run. A checkpoint supplies a seed that
# was left to chance, so that the same call resumes.
planRuns <- function(seed, n_runs, checkpoint) {
    paths <- checkpoint
    if (!is.null(checkpoint)) {
        checkThat(
            dir.exists(dirname(checkpoint)) && !dir.exists(checkpoint),
            "checkpoint", "a file in a folder that exists"
        )
        paths <- file.path(normalizePath(dirname(paths)), basename(paths))
        if (n_runs > 1) paths <- paste0(paths, ".run", seq_len(n_runs))
        begun <- which(file.exists(as.character(paths)))[1]
        if (is.null(seed) && !is.na(begun)) {
            settings <- readCheckpoint(paths[begun])$identity$settings
            seed <- settings$seed - (begun - 1)
        }
    }
    if (is.null(seed)) seed <- sample.int(.Machine$integer.max, 1)
    lapply(seq_len(n_runs), function(i) {
        list(seed = (seed + (i - 1)) %% 2^31, checkpoint = paths[i])
    })
}

fitIdentity <- function(job, settings) {
    settings$keep_epochs <- as.numeric(job$control$keep_epochs)
    list(settings = lapply(settings, unname), data = job$signature)
}

writeCheckpoint <- function(path, identity, state, snapshots) {
    content <- list(identity = identity, state = state, snapshots = snapshots)
    # Renaming within a folder is atomic, so a kill leaves the old file whole.
    partial <- paste0(path, ".partial")
    saveRDS(seal(content, "vasc_checkpoint"), partial, compress = FALSE)
    if (!file.rename(partial, path)) {
        fail("The checkpoint ", listSome(path), " could not be written.")
    }
}

readCheckpoint <- function(path) {
    what <- paste("The checkpoint", listSome(path))
    saved <- tryCatch(readRDS(path), error = function(e) NULL)
    if (!inherits(saved, "vasc_checkpoint")) {
        fail(
            what, " is damaged, or is some other file. Remove it, or choose ",
            "another name."
        )
    }
    checkSeal(saved, what)
    saved
}

# A fit without a checkpoint waits here after Ctrl-C, until the next fit begins.
INTERRUPTED <- new.env(parent = emptyenv())

resumeFrom <- function(path, identity) {
    waiting <- INTERRUPTED$fit
    INTERRUPTED$fit <- NULL
    if (isTRUE(all.equal(waiting$identity, identity, tolerance = 0))) {
        return(waiting)
    }
    if (is.null(path) || !file.exists(path)) return(NULL)
    saved <- readCheckpoint(path)
    old <- c(saved$identity$settings, list(data = saved$identity$data))
    new <- c(identity$settings, list(data = identity$data))
    same <- vapply(names(old), function(name) {
        isTRUE(all.equal(old[[name]], new[[name]], tolerance = 1e-12))
    }, NA)
    if (!all(same)) {
        fail(
            "The checkpoint ", listSome(path), " is from a fit that differs ",
            "in ", listSome(names(old)[!same]), ". Repeat that call, or ",
            "choose another file."
        )
    }
    saved
}
