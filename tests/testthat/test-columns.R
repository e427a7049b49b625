# Columns' names and subsets of objects, in every function that takes them.

drawn <- function(...) plot(...)$data[c("x", "y", "value", ".split")]
MAKERS <- list(
    simulatedExperiment, simulatedSeurat,
    function() `colnames<-`(simulatedExperiment(), NULL)
)

test_that("a column's name stands for its values", {
    for (make in MAKERS) {
        object <- make()
        object$time <- sin(1:120)
        object <- quickRun(object)
        fit <- getVASC(object)
        bare <- replace(fit, "object", NULL)
        expected <- drawn(bare, object$label, split_by = object$plate)
        expect_equal(drawn(fit, "label", split_by = "plate"), expected)
        expect_equal(
            drawn(bare, "label", data = object, split_by = "plate"), expected
        )
        expect_equal(
            drawn(bare, "label", newdata = object, split_by = "plate"), expected
        )
        expect_true("label" %in% textOf(plot(fit, "label")))
        maps <- list(PCA = fit$latent[, 1:2], VASC = fit)
        expect_equal(plotMap(maps, "time")$data$value, rep(sin(1:120), 2))
        expect_equal(
            scoreEmbedding(fit, "label"), scoreEmbedding(bare, object$label)
        )
        markers <- rankGenes(bare, object, by = object$label)
        expect_equal(rankGenes(bare, object, by = "label"), markers)
        expect_equal(rankGenes(fit, SIM$counts, by = "label"), markers)
        expect_equal(
            rankGenes(bare, object, along = "time"),
            rankGenes(bare, object, along = object$time)
        )
        expect_error(plot(fit, split_by = "lable"), "no column.*among.*label")
        expect_error(plot(fit, "lable"), "columns.*no gene named \"lable\"")
    }
})

test_that("a gene wins over a column of its name", {
    object <- simulatedExperiment()
    object$gene1 <- 1
    fit <- getVASC(quickRun(object))
    expect_gt(sd(plot(fit, "gene1")$data$value), 0)
})

test_that("a subset is drawn by itself, unless values are for all cells", {
    for (make in MAKERS) {
        object <- quickRun(make())
        all <- drawn(getVASC(object), "label", split_by = "plate")
        # Seurat 4 and 5 differ in the order that they give a subset.
        at <- if (inherits(object, "Seurat")) 31:90 else 90:31
        sub <- object[, at]
        fit <- getVASC(sub)
        same <- function(found, expected) {
            expect_equal(found, droplevels(expected[at, ]), ignore_attr = TRUE)
        }
        same(drawn(fit, sub$label, split_by = sub$plate), all)
        same(drawn(fit, "label", split_by = "plate"), all)
        expect_equal(drawn(fit, object$label, split_by = object$plate), all)
        gene <- function(fit, ...) drawn(fit, "gene1", ..., split_by = "plate")
        same(gene(fit), gene(getVASC(object)))
        observed <- gene(getVASC(object), data = object)
        same(gene(fit, data = sub), observed)
        same(gene(fit, data = object), observed)
        expect_equal(nrow(plotMap(list(a = fit, b = fit))$data), 120)
        expect_equal(
            scoreEmbedding(fit, sub$label),
            scoreEmbedding(fit$embedding[at, ], sub$label)
        )
        expect_equal(
            rankGenes(fit, sub, by = "label"),
            rankGenes(fit, object, by = sub$label)
        )
    }
})

test_that("new cells are drawn where predict() puts them, given the same", {
    plate <- rep(1:2, 60)
    fit <- quickFit(batch = plate, covariates = sin(1:120))
    new <- 1:120 / 99
    plot <- plot(fit, newdata = SIM$counts, batch = plate, covariates = new)
    map <- predict(fit, SIM$counts, batch = plate, covariates = new)
    expect_equal(plot$data$x, unname(map[, 1]))
    expect_error(plot(fit, batch = plate), "`batch` describes `newdata`")
})

test_that("kept labels are a factor, or numbers that are not whole", {
    kept <- function(labels) {
        x <- SIM$counts[, 1:4]
        asKeptLabels(labels, x, asSource(x))
    }
    text <- c("b", "C", NA, "A")
    expect_identical(kept(text), factor(text, c("A", "b", "C")))
    expect_identical(kept(c(10, NaN, 2, NA)), factor(c(10, NA, 2, NA)))
    expect_identical(kept(factor(c(10, NaN, 2, NA))), factor(c(10, NA, 2, NA)))
    expect_identical(kept(c(0.5, NaN, 2, 1)), c(0.5, NA, 2, 1))
    stages <- ordered(c("late", "early", NA, "late"), c("late", "early"))
    expect_identical(kept(stages), stages)
    expect_error(kept(rep(NaN, 4)), "not all NA")
    expect_error(kept(c(0.5, Inf, 1, 1)), "finite")
    expect_error(kept(data.frame(a = 1:4, b = 1:4)), "one vector")
    sce <- simulatedExperiment()
    expect_equal(asKeptLabels("label", sce, asSource(sce)), factor(sce$label))
})

test_that("a file gives the answers that memory does, by its columns' names", {
    skip_if_not_installed("rhdf5")
    skip_if_not_installed("edgeR")
    label <- as.character(SIM$cells$label)
    sample <- rep(c("p", "q", "r", "s"), 30)
    dose <- rep(c("high", "low"), 60)
    path <- h5adFile(SIM$counts, "csr", under("obs", label = label,
        sample = sample, dose = dose
    ))
    fit <- quickFit()
    expect_identical(findGroups(quickFit(path)), findGroups(fit))
    expect_identical(
        rankGenes(fit, path, by = "label", block_size = 50),
        rankGenes(fit, SIM$counts, by = label)
    )
    expect_identical(
        compareConditions(path, "dose", "sample", "label", min_cells = 5),
        compareConditions(SIM$counts, dose, sample, label, min_cells = 5)
    )
    expect_equal(
        drawn(fit, "label", data = path, split_by = "dose"),
        drawn(fit, label, split_by = dose)
    )
})
