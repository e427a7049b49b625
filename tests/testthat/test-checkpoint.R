# A fit that lasts some seconds, in another process.
LONG <- list(
    max_epochs = 150, min_epochs = 150, encoder = c(256, 32), decoder = 256
)

startFit <- function(path, every) {
    skip_if_not_really_installed()
    skip_on_os("windows")
    fit <- function(x, settings, path, every) {
        control <- do.call(vasc::vascControl, c(settings, list(
            checkpoint = path, checkpoint_every = every
        )))
        run <- function() {
            vasc::vasc(x, recipe = "paper", seed = 1, control = control)
        }
        announce <- function(stage) {
            if (stage$message == "training") cat("training\n")
        }
        tryCatch(
            withCallingHandlers(run(), vasc_stage = announce),
            interrupt = function(e) vasc::vasc(x, seed = 1)$stopped
        )
    }
    process <- callr::r_bg(fit, list(SIM$counts, LONG, path, every))
    withr::defer(process$kill(), parent.frame())
    process
}

waitFor <- function(ready) {
    for (i in 1:60000) if (ready()) return() else Sys.sleep(0.001)
    stop("waited too long")
}

longFit <- function(..., seed = 1) {
    quickFit(recipe = "paper", seed = seed, settings = c(LONG, list(...)))
}

test_that("a resumed fit equals an unbroken one", {
    for (fitWith in list(quickFit, paperFit)) {
        path <- withr::local_tempfile()
        plain <- list(max_epochs = 10, keep_epochs = c(2, 9))
        saving <- c(plain, checkpoint = path, checkpoint_every = 6)
        expected <- fitWith(settings = plain)
        expect_identical(fitWith(settings = saving), expected)
        expect_equal(nrow(readRDS(path)$state$history), 6)
        expect_identical(fitWith(settings = saving, seed = NULL), expected)

        # The result really comes from the file.
        saved <- readRDS(path)
        saved$state$history[1, 1] <- -1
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
    saved$state$value$output <- saved$state$value$encoder[[1]]
    saveRDS(saved, path)
    expect_error(quickFit(settings = settings), "damaged")
    writeCheckpoint(path, saved$identity, saved$state, NULL)
    expect_error(quickFit(settings = settings), "does not fit")
})

test_that("a fit killed while it writes a checkpoint resumes to the same", {
    path <- withr::local_tempfile()
    partial <- paste0(path, ".partial")
    process <- startFit(path, every = 1)
    waitFor(function() {
        if (!file.exists(path) || !file.exists(partial)) return(FALSE)
        process$suspend()
        Sys.sleep(0.05)
        file.exists(partial) || !is.null(process$resume())
    })
    process$kill()
    expect_true(file.exists(partial))
    expect_lt(nrow(readRDS(path)$state$history), LONG$max_epochs)
    expect_identical(longFit(checkpoint = path), longFit())
    expect_false(file.exists(partial))
})

test_that("Ctrl-C stops a fit, leaves R usable, and the fit resumes", {
    path <- withr::local_tempfile()
    process <- startFit(path, every = 1e6)
    waitFor(function() length(process$read_output_lines()) > 0)
    Sys.sleep(0.1)
    process$interrupt()
    process$wait(60000)
    expect_equal(process$get_result(), "max_epochs")
    expect_match(process$read_all_error(), "To resume")
    expect_lt(nrow(readRDS(path)$state$history), LONG$max_epochs)
    expect_identical(longFit(checkpoint = path, seed = NULL), longFit())
})

test_that("without a checkpoint, the next call resumes an interrupted fit", {
    polls <- 0
    stopping <- trainRun
    environment(stopping) <- list2env(parent = environment(trainRun), list(
        wasInterrupted = function() (polls <<- polls + 1) == 3
    ))
    fitting <- vasc
    environment(fitting) <- list2env(
        list(trainRun = stopping), parent = environment(vasc)
    )
    expected <- quickFit()
    expect_message(tryCatch(
        fitting(SIM$counts, seed = 1, control = vascControl(max_epochs = 4)),
        interrupt = function(e) NULL
    ), "with seed = 1")
    waiting <- INTERRUPTED
    waiting$fit$state$history[1, 1] <- -1
    resumed <- quickFit()
    expect_equal(resumed$history$reconstruction[1], -1)
    expect_identical(resumed$embedding, expected$embedding)
    expect_null(INTERRUPTED$fit)
})
