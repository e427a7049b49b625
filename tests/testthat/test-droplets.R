withSoup <- function(x, sizes, profile = Matrix::rowSums(x)) {
    genes <- sample(nrow(x), sum(sizes), TRUE, profile)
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

test_that("the user can overrule the check", {
    withr::local_seed(1)
    x <- withSoup(SIM$counts, rpois(600, 20))
    expect_error(quickFit(x), "check_droplets = FALSE", fixed = TRUE)
    fit <- quickFit(x, settings = list(check_droplets = FALSE))
    expect_equal(nrow(fit$embedding), 720)
})

test_that("a shallow type in the majority is no soup, and a skewed soup is", {
    withr::local_seed(1)
    for (name in c("pbmc3k", "han_mouse_bladder", "baron_human_subset")) {
        d <- sharedSet(name)
        some <- sample(ncol(d$expr), 1000)
        x <- d$expr[, some]
        label <- as.character(d$cells$label[some])
        sizes <- rpois(4000, depthOfTopQuarter(Matrix::colSums(x)) / 30)
        pool <- proportions(Matrix::rowSums(x))
        for (type in names(sort(-table(label)))[1:3]) {
            own <- proportions(Matrix::rowSums(x[, label == type]))
            others <- x[, label != type]
            expect_silent(checkMatrix(withSoup(others, sizes, own)))
            rich <- withSoup(x, sizes, own + pool)
            expect_error(checkMatrix(rich), "droplets")
        }
        skewed <- pool * rlnorm(nrow(x), 0, 0.5)
        expect_error(checkMatrix(withSoup(x, sizes, skewed)), "droplets")
        # Barcodes with a molecule or two are droplets, whatever they hold.
        bare <- withSoup(x, c(sizes, rpois(2e4, 2)), own)
        expect_error(checkMatrix(bare), "droplets")
    }
})

test_that("nuclei pass beside deep cells", {
    nuclei <- sharedSet("chen_snare_cortex")$expr[, 1:2000]
    rownames(nuclei) <- toupper(rownames(nuclei))
    deep <- sharedSet("darmanis")$expr
    genes <- intersect(rownames(nuclei), rownames(deep))
    expect_silent(checkMatrix(cbind(nuclei[genes, ], deep[genes, ])))
})
