# Checkpoints: the training state, with what identifies the fit it belongs to.

# The seed and checkpoint file of each run. A checkpoint supplies a seed that
# was left to chance, so that the same call resumes.
planRuns <- function(seed, n_runs, checkpoint, recipe) {
    paths <- checkpointPaths(checkpoint, n_runs)
    begun <- which(file.exists(as.character(paths)))[1]
    saved <- if (!is.na(begun)) readCheckpoint(paths[begun])
    if (is.null(seed) && !is.null(saved)) {
        seed <- saved$identity$settings$seed - (begun - 1)
    }
    if (is.null(seed)) seed <- sample.int(.Machine$integer.max, 1)
    if (isTRUE(saved$obsolete)) {
        message(
            "The checkpoint ", listSome(paths[begun]), " is from an earlier ",
            "default recipe, which cannot be resumed. It is left as it is, ",
            "and this fit starts afresh and saves no checkpoint."
        )
        paths <- NULL
    }
    runs <- lapply(seq_len(n_runs), function(i) {
        list(seed = (seed + (i - 1)) %% 2^31, checkpoint = paths[i])
    })
    same <- identical(saved$identity$settings$recipe, recipe)
    list(runs = runs, old_defaults = if (same) saved$old_defaults)
}

checkpointPaths <- function(checkpoint, n_runs) {
    if (is.null(checkpoint)) return(NULL)
    checkThat(
        dir.exists(dirname(checkpoint)) && !dir.exists(checkpoint),
        "checkpoint", "a file in a folder that exists"
    )
    path <- file.path(normalizePath(dirname(checkpoint)), basename(checkpoint))
    if (n_runs > 1) paste0(path, ".run", seq_len(n_runs)) else path
}

fitIdentity <- function(job, settings) {
    settings$keep_epochs <- as.numeric(job$control$keep_epochs)
    list(settings = lapply(settings, unname), data = job$signature)
}

# Gives the `saved` state to resume from, if any, and `save(state, snapshots)`,
# which says whether it worked. The path is this fit's while `frame` runs.
openCheckpoint <- function(path, identity, frame = parent.frame()) {
    store <- list(
        identity = identity, saved = resumeFrom(path, identity),
        save = function(state, snapshots) FALSE
    )
    if (is.null(path)) return(store)
    claimPath(path, identity, frame)
    stamp <- fileStamp(path)
    warned <- FALSE
    store$save <- function(state, snapshots) {
        problem <- problemOf({
            if (file.exists(path) && !identical(fileStamp(path), stamp)) {
                readOwnCheckpoint(path, identity)
            }
            writeCheckpoint(
                path, identity, state, snapshots, store$saved$old_defaults
            )
            stamp <<- fileStamp(path)
        })
        if (!is.null(problem) && !warned) {
            warned <<- TRUE
            warning(
                unwritten(path, problem), " The fit itself is unharmed.",
                call. = FALSE, immediate. = TRUE
            )
        }
        is.null(problem)
    }
    store
}

# A checkpoint without a state shows that the folder can be written to, and
# turns other fits away before they train.
claimPath <- function(path, identity, frame) {
    beside <- list.files(dirname(path), all.files = TRUE)
    litter <- beside[sub("[0-9]+$", "", beside) == partialName(basename(path))]
    unlink(file.path(dirname(path), litter), expand = FALSE)
    if (file.exists(path)) return(invisible())
    problem <- problemOf(writeCheckpoint(path, identity, NULL, NULL))
    if (!is.null(problem)) fail(unwritten(path, problem))
    claim <- fileStamp(path)
    withr::defer(
        if (identical(fileStamp(path), claim)) unlink(path, expand = FALSE),
        frame
    )
}

partialName <- function(path, process = "") paste0(path, ".partial", process)

fileStamp <- function(path) list(file.size(path), file.mtime(path))

# A full disk may show only as a warning, when the file is closed.
problemOf <- function(code) {
    tryCatch(
        {
            code
            NULL
        },
        warning = conditionMessage, error = conditionMessage
    )
}

unwritten <- function(path, problem) {
    paste0(
        "The checkpoint ", listSome(path), " could not be written (", problem,
        ")."
    )
}

writeCheckpoint <- function(path, identity, state, snapshots,
                            old_defaults = NULL) {
    content <- list(
        identity = identity, state = state, snapshots = snapshots,
        old_defaults = old_defaults
    )
    # Renaming within a folder is atomic, so a kill leaves the old file whole.
    partial <- partialName(path, Sys.getpid())
    on.exit(unlink(partial, expand = FALSE))
    saveRDS(seal(content, "vasc_checkpoint"), partial, compress = FALSE)
    file.rename(partial, path)
}

# A fit that could not be saved waits here after Ctrl-C, until the next begins.
INTERRUPTED <- new.env(parent = emptyenv())

# Keeps the work done so far, and then passes the interrupt on.
rescue <- function(store, state, snapshots, n_runs) {
    if (store$save(state, snapshots)) {
        message("Interrupted. To resume, repeat the call.")
    } else if (n_runs == 1) {
        INTERRUPTED$fit <- list(
            identity = store$identity, state = state, snapshots = snapshots
        )
        message(
            "Interrupted. To resume, repeat the call next, with seed = ",
            sprintf("%.0f", store$identity$settings$seed), "."
        )
    }
    rlang::interrupt()
}

resumeFrom <- function(path, identity) {
    waiting <- INTERRUPTED$fit
    INTERRUPTED$fit <- NULL
    same <- !is.null(waiting) &&
        isTRUE(all.equal(waiting$identity, identity, tolerance = 0))
    if (same) return(waiting)
    if (!is.null(path) && file.exists(path)) readOwnCheckpoint(path, identity)
}

readOwnCheckpoint <- function(path, identity) {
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
