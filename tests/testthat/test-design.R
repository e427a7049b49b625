SOURCE <- asSource(SIM$counts)
TABLE <- data.frame(
    plate = rep(c("b", "a"), 60), day = rep(1:3, each = 40), share = 1:120 / 120
)
GROUPS <- data.frame(
    plate = factor(TABLE$plate), day = factor(TABLE$day)
)

batchFrom <- function(batch, x = SIM$counts) asBatch(batch, x, asSource(x))

test_that("batches and covariates come from vectors, lists and tables", {
    named <- `rownames<-`(TABLE, colnames(SIM$counts))[120:1, ]
    for (form in list(identity, as.list, as.matrix)) {
        expect_identical(batchFrom(form(TABLE[1:2])), GROUPS)
        expect_identical(
            asCovariates(form(TABLE[2:3]), SIM$counts, SOURCE),
            as.matrix(TABLE[2:3])
        )
    }
    expect_identical(batchFrom(named[1:2]), GROUPS)
    expect_identical(batchFrom(as.matrix(named[1:2])), GROUPS)
    plate <- setNames(named$plate, rownames(named))
    expect_identical(batchFrom(plate), data.frame(batch = GROUPS$plate))
    expect_identical(batchFrom(list(plate = plate, day = TABLE$day)), GROUPS)
    expect_null(batchFrom(NULL))
    expect_null(asCovariates(NULL, SIM$counts, SOURCE))
})

test_that("they may be columns of an object", {
    expect_columns <- function(object) {
        object$plate <- TABLE$plate
        object$day <- TABLE$day
        expect_identical(batchFrom(c("plate", "day"), object), GROUPS)
        expect_equal(
            asCovariates("day", object, asSource(object)), as.matrix(TABLE[2])
        )
        expect_error(batchFrom(c("plate", "lab"), object), "no column \"lab\"")
        two <- object[, 1:2]
        expect_equal(names(batchFrom(c("plate", "day"), two)), names(GROUPS))
        expect_equal(levels(batchFrom(c("x", "y"), two)$batch), c("x", "y"))
    }
    expect_columns(simulatedSeurat())
    expect_columns(simulatedExperiment())
    expect_columns(`colnames<-`(simulatedExperiment(), NULL))
})

test_that("a measurement given as `batch` points to `covariates`", {
    expect_error(batchFrom(TABLE), "\"share\" in `batch`.*`covariates`")
    expect_error(batchFrom(colnames(SIM$counts)), "`batch`.*`covariates`")
    expect_error(batchFrom(c(rep(0, 100), 1:20)), "`covariates`")
    expect_error(batchFrom(rep(1:200, 3), matrix(1, 2, 600)), "`covariates`")
    model <- quickFit()$model
    batchOfNew <- function(n) {
        x <- SIM$counts[, seq_len(n), drop = FALSE]
        asBatch(paste0("donor", seq_len(n)), x, modelSource(model, x))$batch
    }
    for (n in c(1, 10)) expect_equal(nlevels(batchOfNew(n)), n)
    expect_error(batchOfNew(120), "`covariates`")
})

test_that("values that cannot be used are errors that name them", {
    refuse <- function(given, said) {
        expect_error(asCovariates(given, SIM$counts, SOURCE), said)
    }
    refuse(TABLE, "\"plate\" in `covariates` must be numbers.*`batch`")
    refuse(factor(1:120), "must be numbers")
    refuse(log(0:119), "infinite for cell \"cell1\"")
    refuse(list(a = 1:120, b = 1:3), "120 cells, not 3")
    refuse(list(), "one or more vectors")
    refuse(~share, "`covariates` must be")
    expect_error(batchFrom(c(NA, TABLE$day[-1])), "NA for cell \"cell1\"")
    expect_error(batchFrom(addNA(c(NA, TABLE$day[-1]))), "NA for cell")
    expect_error(batchFrom("plate"), "`batch`.*120 cells, not 1")
})
