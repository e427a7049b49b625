MIXED <- simulateCells(900, 400, 3, n_batches = 3, seed = 4)

# The share of each cell's 15 nearest cells that differ from it in `group`.
otherShare <- function(map, group) {
    near <- cpp_nearest(map, map, 16, 1)$index[, -1]
    rowMeans(matrix(group[near] != group, nrow(map)))
}

test_that("batches mix, and a type that only one batch has stays apart", {
    cells <- MIXED$cells
    lone <- levels(cells$label)[1]
    for (owner in levels(cells$batch)[1:2]) {
        keep <- cells$label != lone | cells$batch == owner
        label <- cells$label[keep]
        batch <- cells$batch[keep]
        map <- vasc(MIXED$counts[, keep], batch = batch, seed = 1)$embedding
        expect_gt(mean(otherShare(map, batch)[label != lone]), 0.55)
        expect_lt(mean(otherShare(map, label)), 0.01)
    }
    plain <- vasc(MIXED$counts[, keep], seed = 1)$embedding
    expect_lt(mean(otherShare(plain, batch)), 0.1)
})

test_that("seen and unseen batches are placed", {
    cells <- MIXED$cells
    old <- cells$batch != levels(cells$batch)[3]
    fit <- vasc(MIXED$counts[, old], batch = cells$batch[old], seed = 1)
    expect_output(print(fit), "Batches merged")
    map <- predict(fit, MIXED$counts, batch = cells$batch)
    expect_identical(map[old, ], fit$embedding)
    expect_gt(mean(otherShare(map, old)[!old]), 0.45)
    expect_lt(mean(otherShare(map, cells$label)), 0.01)
    expect_identical(
        predict(fit, MIXED$counts, batch = cells$batch, block_size = 50), map
    )
    one <- MIXED$counts[, 400, drop = FALSE]
    expect_identical(
        predict(fit, one, batch = cells$batch[400]), map[400, , drop = FALSE]
    )
    expect_true(all(is.finite(predict(fit, one, "expression", batch = "new"))))
    expect_error(predict(fit, one), "give `batch`")
})

test_that("one batch is no batch, and odd ones are handled", {
    fit <- quickFit(batch = rep("a", 120))
    expect_identical(fit$embedding, quickFit()$embedding)
    expect_identical(
        predict(fit, SIM$counts, batch = rep("a", 120)), predict(fit)
    )
    expect_error(predict(fit, SIM$counts, batch = rep("b", 120)), "`batch`")
    expect_error(quickFit(batch = c(NA, 2:120 %% 2)), "NA for cell \"cell1\"")
    lonely <- quickFit(batch = c("a", rep("b", 119)))
    expect_true(all(is.finite(lonely$embedding)))
})
