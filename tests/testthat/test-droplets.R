withSoup <- function(x, sizes) {
    genes <- sample(nrow(x), sum(sizes), TRUE, Matrix::rowSums(x))
    cbind(unnamed(x), Matrix::sparseMatrix(
        genes, rep(seq_along(sizes), sizes), x = 1,
        dims = c(nrow(x), length(sizes))
    ))
}

thinCells <- function(x, keep) {
    x@x <- as.numeric(rbinom(length(x@x), round(x@x), rep(keep, diff(x@p))))
    x
}

checkMatrix <- function(x) {
    checkFiltered(asSource(x), list(total = Matrix::colSums(x), whole = TRUE))
}

test_that("unfiltered droplets are refused with a line that filters them", {
    withr::local_seed(1)
    for (sizes in list(rpois(3000, 20), floor(rlnorm(3000, 0.5, 1)))) {
        x <- withSoup(SIM$counts, sizes)
        said <- conditionMessage(expect_error(quickFit(x), "droplets.*Filter"))
        eval(str2lang(sub(".*deep ones with ", "", said)))
        expect_equal(nrow(quickFit(x)$embedding), 120, tolerance = 0.05)
    }
})

test_that("shallow cells are not taken for droplets", {
    withr::local_seed(1)
    x <- simulateCells(2000, 150, seed = 1)$counts
    expect_silent(checkMatrix(thinCells(x, rep(c(1, 0.01), c(200, 1800)))))
    sizes <- rep(c(2000, 20), c(200, 1800))
    one_type <- withSoup(x[, 1:2], sizes)[, -(1:2)]
    expect_silent(checkMatrix(one_type))
})

test_that("real cells pass at any depth, and fail among droplets", {
    withr::local_seed(1)
    for (name in c("chen_snare_cortex", "han_mouse_bladder", "biase", "paul")) {
        x <- sharedSet(name)$expr
        x <- thinCells(x, rep(1, ncol(x)))[, seq_len(min(ncol(x), 1500))]
        n <- ncol(x)
        spatial <- rlnorm(n, log(30 / median(Matrix::colSums(x))), 1.5)
        uneven <- list(
            rep(1, n), 10^runif(n, -2, 0), pmin(spatial, 1),
            ifelse(runif(n) < 0.85, 0.01, 1)
        )
        for (keep in uneven) expect_silent(checkMatrix(thinCells(x, keep)))
        expect_error(checkMatrix(withSoup(x, rpois(1e4, 12))), "droplets")
    }
})
