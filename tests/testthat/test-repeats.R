test_that("alignment undoes a turn, a mirror, a shift and a scale", {
    map <- withr::with_seed(1, matrix(rnorm(60), 20))
    turn <- qr.Q(qr(map[1:3, ])) %*% diag(c(1, -1, 1))
    expect_equal(alignMap(3 * map %*% turn + 5, map), map)
})

test_that("the run that is most like the others is chosen", {
    withr::local_seed(1)
    map <- matrix(rnorm(200), 100)
    maps <- lapply(c(1, 0, 0.5, 0.5), function(sd) map + rnorm(200, sd = sd))
    runs <- describeRuns(maps, 1:4, disagreements(maps))
    expect_equal(runs$chosen, 2)
    expect_equal(which.max(runs$disagreement), 1)
    maps <- list(map, -map, map[, 2:1])
    same <- describeRuns(maps, 1:3, disagreements(maps))
    expect_lt(max(same$movement), 1e-10)
})

test_that("repeated runs return one of their models, with the movement", {
    fit <- quickFit(n_runs = 3, seed = 10)
    expect_equal(fit$runs$seeds, 10:12)
    expect_identical(fit$embedding, quickFit(seed = fit$seed)$embedding)
    expect_identical(fit$embedding, predict(fit, SIM$counts))
    expect_identical(fit$latent, predict(fit, SIM$counts, "latent"))
    expect_named(fit$runs$movement, colnames(SIM$counts))
    expect_true(all(fit$runs$movement > 0))
    expect_output(print(fit), "most typical of 3 runs")
})

test_that("socket workers give the serial runs", {
    skip_if_not_installed("BiocParallel")
    skip_if_not_really_installed()
    withr::local_seed(1)
    param <- BiocParallel::SnowParam(2)
    before <- .Random.seed
    expect_identical(
        quickFit(n_runs = 3, BPPARAM = param), quickFit(n_runs = 3)
    )
    expect_identical(.Random.seed, before)
})
