SYMBOLS <- c("HLA-A", "7SK", "my_gene", "a|b", "TBCE", "TBCE", "AC0045.1", "X1")
IDS <- sprintf("ENSG%011d", 1:8)

test_that("names that other tools respelled are found, both ways round", {
    own <- make.unique(SYMBOLS)
    pairs <- list(
        list(own, gsub("[_|]", "-", own)), list(own, make.names(own)),
        list(own, make.unique(SYMBOLS, "-")), list(SYMBOLS, own),
        list(SYMBOLS, make.names(SYMBOLS, unique = TRUE)),
        list(IDS, paste0(IDS, ".", 8:15)),
        list(paste0(IDS, ".1"), paste0(IDS, ".2")),
        list(IDS, paste0(SYMBOLS, "_", IDS)),
        list(IDS, paste0(IDS, ".3|", SYMBOLS)),
        list(own, paste0(SYMBOLS, "-", IDS)),
        list(own, paste0(IDS, ".3_", SYMBOLS)),
        list(own, replace(SYMBOLS, 5:6, paste0("TBCE_", IDS[5:6])))
    )
    for (pair in pairs) {
        expect_equal(matchNames(pair[[1]], pair[[2]]), 1:8)
        expect_equal(matchNames(pair[[2]], pair[[1]]), 1:8)
    }
    expect_equal(matchNames(rev(make.names(own)), own), 8:1)
})

test_that("different genes with like names are not confused", {
    unmatched <- function(names, known) all(is.na(matchNames(names, known)))
    expect_true(unmatched(c("AC0045.1", "Actb"), c("AC0045.3", "ACTB")))
    expect_true(unmatched("NKX2", c("NKX2-1", "NKX2-2")))
    expect_true(unmatched("a.b", c("a-b", "a_b")))
    expect_true(unmatched(c("A", "A.1"), paste0("A_", IDS[2])))
    expect_true(unmatched(paste0("A_", IDS[1]), paste0("A_", IDS[2])))
    expect_true(unmatched(c(NA, ""), c("", NA)))
    expect_equal(matchNames(c("a_b", "a-b"), "a-b"), c(NA, 1))
})

test_that("copies of a name are an error unless their order is known", {
    expect_error(matchNames(SYMBOLS[-1], SYMBOLS), "\"TBCE\" name more than")
    expect_error(matchNames(make.unique(rev(SYMBOLS)), SYMBOLS), "\"TBCE\"")
    expect_error(matchNames(SYMBOLS, SYMBOLS[-5]), "\"TBCE\"")
})

test_that("a model takes its own cells back from Seurat", {
    skip_if_not_installed("SeuratObject")
    x <- `rownames<-`(SIM$counts, paste0("g_", 1:150))
    object <- suppressWarnings(SeuratObject::CreateSeuratObject(x))
    fit <- quickFit(x)
    expect_identical(predict(fit, object), fit$embedding)
    expect_identical(
        quickFit(object, subset_row = rownames(x)[1:90])$embedding,
        quickFit(x, subset_row = 1:90)$embedding
    )
})

test_that("absent genes draw no warning, and foreign names are an error", {
    model <- quickFit()$model
    panel <- asSource(SIM$counts[10:1, ])
    expect_equal(expect_silent(matchRows(model, panel)), 10:1)
    foreign <- `rownames<-`(SIM$counts, c("gene1", paste0("GENE", 2:150)))
    expect_error(
        matchRows(model, asSource(foreign)), "have 1 of.*\"gene2\".*\"GENE2\""
    )
})
