# One run of the engine, with its progress bar, snapshots and checkpoints.

# `job` holds what all runs share; `run` its seed and checkpoint file.
trainRun <- function(run, job, n_threads) {
    checkDevice(job$device)
    settings <- c(job$settings, list(seed = run$seed))
    store <- openCheckpoint(run$checkpoint, fitIdentity(job, settings))
    saved <- store$saved
    snapshots <- as.list(saved$snapshots)
    save <- function(state) store$save(state, snapshots)
    epoch <- 0
    show <- progressBar(job$verbose, settings$max_epochs)
    hooks <- list(
        stage = announceStage, save = save, interrupted = wasInterrupted,
        snapshot = function(map) snapshots[[as.character(epoch)]] <<- map,
        epoch = function(number, loss) {
            epoch <<- as.integer(number)
            show(epoch, loss)
            c(
                snapshot = epoch %in% job$control$keep_epochs,
                save = !is.null(run$checkpoint) &&
                    epoch %% job$control$checkpoint_every == 0
            )
        }
    )
    result <- suspendInterrupts(cpp_train(
        job$blocks, job$reading, job$design,
        c(settings, device = job$device), as.list(saved$state), hooks, n_threads
    ))
    if (result$stopped == "interrupted") {
        rescue(store, result$state, snapshots, job$n_runs)
    }
    result$history <- historyOf(result$progress$history, settings$recipe)
    checkOutcome(result, settings)
    c(result, list(snapshots = snapshots, seed = run$seed))
}

historyOf <- function(epochs, recipe) {
    names <- RECIPES[[recipe]]$loss_parts
    parts <- t(vapply(epochs, identity, numeric(length(names))))
    colnames(parts) <- names
    data.frame(epoch = seq_along(epochs), loss = rowSums(parts), parts)
}

progressBar <- function(verbose, total, frame = parent.frame()) {
    if (!verbose) return(function(epoch, loss) NULL)
    bar <- cli::cli_progress_bar(total = total, .envir = frame, format = paste(
        "{cli::pb_bar} epoch {cli::pb_current}/{cli::pb_total} |",
        "loss {cli::pb_status} | at most {cli::pb_eta} left"
    ))
    function(epoch, loss) {
        cli::cli_progress_update(
            set = epoch, status = sprintf("%.1f", loss), id = bar,
            .envir = frame
        )
    }
}

# Profilers listen for this condition. It is also a point where Ctrl-C acts.
announceStage <- function(name) {
    signalCondition(structure(
        list(message = name, call = NULL), class = c("vasc_stage", "condition")
    ))
    allowInterrupts(Sys.sleep(0))
}

wasInterrupted <- function() {
    tryCatch(
        !is.null(allowInterrupts(Sys.sleep(0))), interrupt = function(e) TRUE
    )
}

checkOutcome <- function(result, settings) {
    map <- result$placed$embedding
    problem <- if (result$stopped == "diverged" || hasRunAway(result)) {
        "diverged"
    } else if (hasCollapsed(map)) {
        "collapsed to a point"
    }
    if (!is.null(problem)) {
        fail(
            "The fit ", problem, ". Lower the learning rate, as in control = ",
            "vascControl(learning_rate = ",
            format(min(settings$learning_rate / 10, 1e-3)), ")."
        )
    }
}

# Finite, but a thousand times as far out as the prior allows, now or earlier.
hasRunAway <- function(result) {
    map <- result$placed$embedding
    !isTRUE(all(abs(map) < 1e4) && all(result$history$kl < 1e6))
}

hasCollapsed <- function(map) {
    centre <- apply(map, 2, stats::median)
    gap <- sqrt(colSums((t(map) - centre)^2))
    mean(gap < 1e-4 * max(1, abs(centre))) > 0.95
}
