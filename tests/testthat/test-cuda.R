counts <- simulateCells(n_cells = 75, n_genes = 301, seed = 1)$counts

shortFit <- function(device, ...) {
    control <- vascControl(max_epochs = 5, ...)
    vasc(counts, recipe = "paper", device = device, seed = 1, control = control)
}

skipWithoutDevice <- function() {
    problem <- cpp_cuda_problem()
    skip_if(nzchar(problem), problem)
}

test_that("the default recipe refuses the GPU, and names the one that runs", {
    expect_error(vasc(counts, device = "cuda"), "is for recipe = \"paper\"")
})

test_that("a missing back end or device is an error that says which", {
    skip_if_not(nzchar(cpp_cuda_problem()), "A CUDA device is present.")
    expect_error(
        shortFit("cuda"),
        "without its CUDA back end.*--with-cuda|no usable CUDA device"
    )
})

test_that("with workers, the device is looked for on them", {
    skip_if_not_installed("BiocParallel")
    skip_if_not_really_installed()
    fitThere <- function() {
        here <- withStandIns(vasc, checkDevice = function(...) stop("here"))
        here(
            counts, recipe = "paper", device = "cuda",
            BPPARAM = BiocParallel::SnowParam(2, manager.hostname = "localhost")
        )
    }
    withr::local_envvar(CUDA_VISIBLE_DEVICES = "-1")
    expect_error(fitThere(), "A worker failed.*\"cuda\" cannot be used")
})

test_that("a short fit on the GPU follows the CPU's", {
    skipWithoutDevice()
    variants <- list(
        list(),
        list(variance = "learned", optimiser = "adam"),
        list(zero_inflation = FALSE, encoder = 17, decoder = 9)
    )
    for (settings in variants) {
        cpu <- do.call(shortFit, c("cpu", settings))
        gpu <- do.call(shortFit, c("cuda", settings))
        expect_equal(gpu$history$loss, cpu$history$loss, tolerance = 1e-3)
        expect_equal(gpu$embedding, cpu$embedding, tolerance = 1e-2)
    }
})

test_that("a seed repeats exactly on the GPU, also across a checkpoint", {
    skipWithoutDevice()
    first <- shortFit("cuda")$embedding
    path <- withr::local_tempfile(fileext = ".rds")
    saving <- shortFit("cuda", checkpoint = path, checkpoint_every = 3)
    expect_identical(saving$embedding, first)
    expect_true(file.exists(path))
    resumed <- shortFit("cuda", checkpoint = path, checkpoint_every = 3)
    expect_identical(resumed$embedding, first)
})
