# Fits in another process, which calls `act` at the start of the third call of
# the function `traced`. A signal sent from outside would race with the fit.
fitElsewhere <- function(settings, traced, act) {
    skip_if_not_really_installed()
    skip_on_os("windows")
    fit <- function(x, settings, traced, act) {
        calls <- 0
        third <- function(frame) if ((calls <<- calls + 1) == 3) act(frame)
        trace(
            traced, bquote(.(third)(environment())), print = FALSE,
            where = environment(get(traced, asNamespace("vasc")))
        )
        control <- do.call(vasc::vascControl, settings)
        tryCatch(
            vasc::vasc(x, recipe = "paper", seed = 1, control = control),
            interrupt = function(e) vasc::vasc(x, seed = 1)$stopped
        )
    }
    environment(act) <- baseenv()
    process <- callr::r_bg(
        fit, list(SIM$counts, c(settings, SMALL_PAPER), traced, act)
    )
    withr::defer(process$kill(), parent.frame())
    process$wait(120000)
    process
}

savedEpochs <- function(path) length(readRDS(path)$state$progress$history)

test_that("a resumed fit equals an unbroken one", {
    for (fitWith in list(quickFit, paperFit)) {
        path <- withr::local_tempfile()
        plain <- list(max_epochs = 10, keep_epochs = c(2, 9))
        saving <- c(plain, checkpoint = path, checkpoint_every = 6)
        expected <- fitWith(settings = plain)
        expect_identical(fitWith(settings = saving), expected)
        expect_equal(savedEpochs(path), 6)
        expect_identical(fitWith(settings = saving, seed = NULL), expected)

        # The result really comes from the file.
        saved <- readRDS(path)
        saved$state$progress$history[[1]][1] <- -1
        writeCheckpoint(path, saved$identity, saved$state, saved$snapshots)
        expect_equal(fitWith(settings = saving)$history$reconstruction[1], -1)
    }
})

test_that("each of several runs has its own checkpoint", {
    path <- file.path(withr::local_tempdir(), "fit")
    settings <- list(checkpoint = path, checkpoint_every = 3)
    first <- quickFit(n_runs = 2, settings = settings)
    expect_equal(dir(dirname(path)), c("fit.run1", "fit.run2"))
    unlink(paste0(path, ".run1"))
    expect_identical(
        quickFit(n_runs = 2, seed = NULL, settings = settings), first
    )
})

test_that("another fit's checkpoint, or another file, is left as it is", {
    path <- withr::local_tempfile()
    settings <- list(checkpoint = path, checkpoint_every = 1)
    quickFit(settings = settings)
    before <- tools::md5sum(path)
    expect_error(quickFit(seed = 2, settings = settings), "differs in \"seed\"")
    expect_error(quickFit(SIM$counts[, -1], settings = settings), "\"data\"")
    swapped <- SIM$counts[c(2, 1, 3:150), ]
    expect_error(quickFit(swapped, settings = settings), "\"data\"")
    expect_equal(tools::md5sum(path), before)
    writeLines("my notes", path)
    expect_error(quickFit(settings = settings), "some other file")
    expect_equal(readLines(path), "my notes")
    expect_error(
        quickFit(settings = list(checkpoint = file.path(path, "a"))), "folder"
    )
})

test_that("truncated and altered checkpoints are errors", {
    withr::local_seed(1)
    path <- withr::local_tempfile()
    settings <- list(checkpoint = path, checkpoint_every = 2)
    quickFit(settings = settings)
    saved <- readRDS(path)
    bytes <- readBin(path, "raw", file.size(path))
    for (n in c(0, sample(length(bytes) - 1, 10))) {
        writeBin(bytes[seq_len(n)], path)
        expect_error(quickFit(settings = settings), "damaged")
    }
    saved$state$weights$value$output <- saved$state$weights$value$encoder[[1]]
    saveRDS(saved, path)
    expect_error(quickFit(settings = settings), "damaged")
    writeCheckpoint(path, saved$identity, saved$state, NULL)
    expect_error(quickFit(settings = settings), "does not fit")
})

test_that("a fit killed while it writes a checkpoint resumes to the same", {
    path <- file.path(withr::local_tempdir(), "fit")
    settings <- list(max_epochs = 4, checkpoint = path, checkpoint_every = 1)
    process <- fitElsewhere(settings, "saveRDS", function(call) {
        writeBin(serialize(call$object, NULL)[1:1000], call$file)
        tools::pskill(Sys.getpid(), tools::SIGKILL)
    })
    expect_equal(process$get_exit_status(), -tools::SIGKILL)
    expect_length(dir(dirname(path)), 2)
    expect_equal(savedEpochs(path), 1)
    expect_identical(paperFit(settings = settings), paperFit())
    expect_equal(dir(dirname(path)), "fit")
})

test_that("Ctrl-C stops a fit, leaves R usable, and the fit resumes", {
    path <- withr::local_tempfile()
    settings <- list(max_epochs = 4, checkpoint = path)
    process <- fitElsewhere(settings, "wasInterrupted", function(call) {
        tools::pskill(Sys.getpid(), tools::SIGINT)
    })
    expect_equal(process$get_result(), "max_epochs")
    expect_match(process$read_all_error(), "To resume")
    expect_lt(savedEpochs(path), 4)
    expect_identical(paperFit(settings = settings, seed = NULL), paperFit())
})

test_that("without a checkpoint, the next call resumes an interrupted fit", {
    polls <- 0
    fitting <- withStandIns(vasc, trainRun = withStandIns(
        trainRun, wasInterrupted = function() (polls <<- polls + 1) == 3
    ))
    expected <- quickFit()
    expect_message(tryCatch(
        fitting(SIM$counts, seed = 1, control = vascControl(max_epochs = 4)),
        interrupt = function(e) NULL
    ), "with seed = 1")
    waiting <- INTERRUPTED
    waiting$fit$state$progress$history[[1]][1] <- -1
    resumed <- quickFit()
    expect_equal(resumed$history$reconstruction[1], -1)
    expect_identical(resumed$embedding, expected$embedding)
    expect_null(INTERRUPTED$fit)
})

test_that("a folder that cannot be written to is refused before training", {
    # Unlike a folder without permissions, this one stops the superuser too.
    skip_if_not(dir.exists("/proc/self"))
    stages <- character()
    withCallingHandlers(
        expect_error(
            quickFit(settings = list(checkpoint = "/proc/fit")),
            "\"/proc/fit\" could not be written"
        ),
        vasc_stage = function(stage) stages <<- c(stages, stage$message)
    )
    expect_equal(stages, "reading")
})

test_that("a full disk costs neither the fit nor the last checkpoint", {
    skip_if_not(file.exists("/dev/full"))
    path <- file.path(withr::local_tempdir(), "fit")
    partial <- partialName(path, Sys.getpid())
    fill <- function() file.symlink("/dev/full", partial)
    store <- openCheckpoint(path, list(data = 1))
    expect_true(store$save(list(epoch = 1), NULL))
    fill()
    expect_warning(
        expect_false(store$save(list(epoch = 2), NULL)), "fit\" could not be"
    )
    expect_equal(dir(dirname(path)), "fit")
    expect_equal(readCheckpoint(path)$state$epoch, 1)

    unlink(path)
    settings <- list(checkpoint = path, checkpoint_every = 1)
    onceClaimed <- function(stage) {
        if (identical(dir(dirname(path)), "fit")) fill()
    }
    expect_warning(fit <- withCallingHandlers(
        quickFit(settings = settings), vasc_stage = onceClaimed
    ), "unharmed")
    expect_identical(fit, quickFit())
})

test_that("two fits cannot share a path, even before the first save", {
    path <- withr::local_tempfile()
    local({
        store <- openCheckpoint(path, list(data = 1))
        expect_error(quickFit(settings = list(checkpoint = path)), "differs")
        writeCheckpoint(path, list(data = 2), list(epoch = 9), NULL)
        expect_warning(store$save(list(epoch = 1), NULL), "differs")
    })
    expect_equal(readCheckpoint(path)$state$epoch, 9)
    unlink(path)
    quickFit(settings = list(checkpoint = path, checkpoint_every = 1000))
    expect_false(file.exists(path))
})
