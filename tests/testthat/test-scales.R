COUNTS <- as.matrix(SIM$counts)
SHALLOW <- pmin(COUNTS, 8)

judge <- function(x, named = NA) {
    source <- asSource(x)
    source$logged <- named
    survey <- list(
        total = Matrix::colSums(x), largest = max(x), whole = all(x == round(x))
    )
    decideLogged(NA, source, survey)$logged
}

test_that("plain values win over any name", {
    deep <- withr::with_seed(1, matrix(rlnorm(2e4), 2000))
    logs <- list(
        logNormalise(COUNTS), logNormalise(COUNTS, 1e6, 2)[1:70, ],
        log1p(SHALLOW), log10(1 + COUNTS)[, 1, drop = FALSE], log1p(deep)
    )
    others <- list(
        COUNTS, SHALLOW, COUNTS * 1.7, proportions(COUNTS, 2),
        sweep(SHALLOW, 2, seq(0.5, 2, length.out = 120), `/`)
    )
    for (named in c(NA, TRUE, FALSE)) {
        for (x in logs) expect_true(judge(x, named))
        for (x in others) expect_false(judge(x, named))
    }
})

test_that("doubtful values under the name of counts need `logged`", {
    x <- SHALLOW * withr::with_seed(1, runif(length(SHALLOW), 0.7, 1))
    expect_error(judge(x, FALSE), "`logged = TRUE` or `logged = FALSE`")
    expect_true(judge(x, TRUE))
    fit <- quickFit(x, logged = FALSE)
    expect_identical(predict(fit, x), fit$embedding)
    expect_equal(predict(fit, logNormalise(x)), fit$embedding, tolerance = 1e-3)
    paper <- paperFit(x, logged = FALSE)
    expect_error(predict(paper, logNormalise(x)), "are logged")
})

test_that("logs in an object's counts are not logged again", {
    skip_if_not_installed("SeuratObject")
    logs <- as(logNormalise(COUNTS), "CsparseMatrix")
    object <- SeuratObject::CreateSeuratObject(logs)
    expect_message(fit <- quickFit(object), "logs already")
    expect_identical(fit$embedding, quickFit(logs, logged = TRUE)$embedding)
    counted <- quickFit()
    expect_equal(predict(counted, object), counted$embedding, tolerance = 1e-3)
    expect_error(predict(paperFit(), object), "are logged")
})

test_that("real logs and counts are told apart, whatever their name", {
    for (name in c("yan", "chen_snare_cortex", "petropoulos", "pbmc3k")) {
        x <- sharedSet(name)$expr[, 1:60]
        expect_false(judge(x, TRUE))
        expect_true(judge(logNormalise(x), FALSE))
        expect_true(judge(log1p(x), FALSE))
    }
})
