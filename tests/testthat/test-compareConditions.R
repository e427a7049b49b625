skip_if_not_installed("edgeR")
skip_if_not_installed("statmod")

# The analysis as a user would write it, for the last column of the design.
byHand <- function(x, cells, formula, coef = NULL) {
    sums <- t(rowsum(t(as.matrix(x)), as.character(cells$sample)))
    samples <- droplevels(cells[match(colnames(sums), cells$sample), ])
    design <- model.matrix(formula, samples)
    y <- edgeR::DGEList(sums)
    y <- y[edgeR::filterByExpr(y, design), , keep.lib.sizes = FALSE]
    y <- edgeR::estimateDisp(edgeR::calcNormFactors(y), design)
    fit <- edgeR::glmQLFit(y, design, robust = TRUE)
    edgeR::glmQLFTest(fit, coef = c(coef, ncol(design))[1])$table
}

expect_same_tests <- function(genes, expected) {
    expect_setequal(genes$gene, rownames(expected))
    expected <- expected[genes$gene, ]
    expect_equal(genes$log2_fold_change, expected$logFC, tolerance = 1e-4)
    expect_equal(log(genes$p_value), log(expected$PValue), tolerance = 1e-4)
}

sim <- simulateCells(720, 120, seed = 1)
cells <- data.frame(
    donor = rep(c("p", "q", "r", "s"), each = 180), label = sim$cells$label,
    condition = rep(c("a", "b", "c"), 240)
)
cells$sample <- paste(cells$donor, cells$condition)
counts <- as.matrix(sim$counts)
raised <- order(-rowSums(counts))[21:25]
changed <- cells$condition == "b" & cells$label == "type1"
counts[raised, changed] <- 4 * counts[raised, changed]
compare <- function(...) {
    compareConditions(counts, cells$condition, cells$sample, ...)
}

test_that("each group and condition equals edgeR by hand, under one FDR", {
    result <- compare(cells$label, cells$donor, min_cells = 1)
    genes <- result$genes
    expect_named(genes, c(
        "group", "gene", "log2_fold_change", "p_value", "fdr", "condition"
    ))
    own <- cells$label == "type1"
    for (i in 1:2) {
        expect_same_tests(
            genes[genes$group == "type1" & genes$condition == c("b", "c")[i], ],
            byHand(counts[, own], cells[own, ], ~ donor + condition, 4 + i)
        )
    }
    expect_equal(genes$fdr, p.adjust(genes$p_value, "BH"))
    expect_setequal(genes$gene[1:5], rownames(counts)[raised])
    again <- compare(cells$label, cells$donor, min_cells = 1, block_size = 33)
    expect_identical(again, result)
    expect_equal(nrow(result$abundance), 6)
    expect_output(print(result), "12 samples, paired by donor, against \"a\"")
    expect_true(all(c("type3", "c") %in% textOf(plot(result))))
    named <- ggplot2::layer_data(plot(result, n_labels = 2), 2)$label
    expect_equal(intersect(genes$gene[1:5], named), genes$gene[1:2])
    shares <- ggplot2::layer_data(plot(result, "abundance"))
    expect_equal(sum(shares$y), 12 * 100)
})

test_that("the first level is the reference, and columns may be named", {
    skip_if_not_installed("SummarizedExperiment")
    cells$condition <- factor(cells$condition, c("unused", "c", "a", "b"))
    object <- SummarizedExperiment::SummarizedExperiment(
        list(logcounts = log1p(counts), counts = counts), colData = cells
    )
    result <- compareConditions(object, "condition", "sample")
    expect_same_tests(
        result$genes[result$genes$condition == "b", ],
        byHand(counts, cells, ~condition)
    )
    expect_equal(nrow(result$abundance), 0)
    expect_error(plot(result, "abundance"), "nothing to draw")
})

test_that("a donor's samples of one condition are one replicate", {
    halves <- paste(cells$sample, rep(1:2, each = 3, length.out = 720))
    for (donor in list(cells$donor, cells$sample)) {
        cut <- compareConditions(counts, cells$condition, halves, NULL, donor)
        expect_equal(cut$genes, compare(donor = donor)$genes)
    }
    expect_equal(compare(donor = cells$sample), compare())
})

test_that("a group with too few cells is reported as untested", {
    groups <- replace(as.character(cells$label), 1:8, "rare")
    groups[groups == "type2" & cells$condition == "c"] <- NA
    result <- compare(groups, min_cells = 5)
    untested <- paste(result$untested$group, result$untested$condition)
    expect_equal(untested, c("rare b", "rare c", "type2 c"))
    expect_match(result$untested$reason, "fewer than two samples with 5 cells")
    tested <- paste(result$genes$group, result$genes$condition)
    expect_false(any(tested %in% untested))
    expect_equal(
        as.character(unlist(result$abundance[1, c("group", "condition")])),
        c("type2", "c")
    )
    expect_match(textOf(plot(result)), "not tested in.*rare", all = FALSE)
    none <- compare(groups, min_cells = 500)
    expect_equal(c(nrow(none$genes), nrow(none$untested)), c(0, 8))
    expect_output(print(none), "not tested")
    thin <- compareConditions(counts * 0, cells$condition, cells$sample)
    expect_equal(nrow(thin$untested), 2)
})

test_that("a change in abundance is found, also between just two groups", {
    sample <- rep(1:8, each = 90)
    rare <- rep(1:90, 8) <= c(10, 13, 9, 12, 30, 35, 28, 33)[sample]
    found <- compareConditions(counts, sample > 4, sample, rare)$abundance
    expect_true(all(found$fdr < 0.01))
    expect_equal(
        found$log2_fold_change[found$group == "TRUE"], log2(126 / 44),
        tolerance = 0.02
    )
    same <- compareConditions(counts, sample %% 2, sample, rare)$abundance
    expect_true(all(same$p_value > 0.2))
    # Each group is of one condition alone.
    apart <- compareConditions(
        counts, sample > 4, sample, ifelse(sample > 4, 2, rare), sample %% 4
    )
    expect_true(all(apart$abundance$fdr < 0.01))
    expect_equal(nrow(apart$untested), 3)
})

test_that("designs and values that allow no test are refused", {
    refused <- function(why, x = counts, condition = cells$condition,
                        sample = cells$sample, ...) {
        expect_error(compareConditions(x, condition, sample, ...), why)
    }
    refused("two samples, and \"a\", \"b\", \"c\"", sample = cells$condition)
    refused("one condition.*\"p\".*`donor`", sample = cells$donor)
    refused("one donor", donor = rep(1:2, each = 3, length.out = 720))
    refused("different donors", donor = rep(1, 720))
    refused("not replicates", sample = 1:720)
    refused("two or more conditions", condition = rep("a", 720))
    refused("`condition` is NA", condition = replace(cells$condition, 3, NA))
    refused("not counts", x = log1p(counts))
    refused("not counts", replace(counts, length(counts), 0.5), block_size = 99)
    refused("Negative", x = -counts)
    refused("`groups`", groups = sin(1:720))
    one_pair <- ifelse(cells$donor == "p", "p", cells$sample)
    refused("fewer than two donors have both", donor = one_pair)
})

test_that("data on disk are read once", {
    disk <- countingSource(as(counts, "CsparseMatrix"))
    sample <- factor(cells$sample)
    pools <- poolCells(
        disk$source, factor(rep(1, 720)), sample, matrix(TRUE, 1, 12),
        newResources(1, NULL, 50)
    )
    expect_equal(disk$reads, 720)
    expect_equal(pools$sums, t(rowsum(t(counts), sample)), ignore_attr = TRUE)
})

test_that("real studies equal edgeR by hand, paired and unpaired", {
    d <- sharedSet("pig_airway")
    pigs <- transform(d$cells, sample = batch)
    genes <- with(pigs, {
        compareConditions(d$expr, condition, sample, label)$genes
    })
    own <- pigs$label == "Secretory cell"
    expect_same_tests(
        genes[genes$group == "Secretory cell", ],
        byHand(d$expr[, own], pigs[own, ], ~condition)
    )
    d <- sharedSet("kang_bcells")
    kang <- transform(d$cells, sample = batch)
    genes <- with(kang, {
        compareConditions(d$expr, condition, sample, donor = donor)$genes
    })
    expect_same_tests(genes, byHand(d$expr, kang, ~ donor + condition))
    expect_gt(sum(genes$fdr < 0.05), 700)
})
