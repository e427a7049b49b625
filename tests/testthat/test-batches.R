MIXED <- simulateCells(900, 400, 3, n_batches = 3, seed = 4)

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
    expect_output(print(fit), "mixing went from 0[.]0. to (0[.]9|1)")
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
    expect_gt(cor(
        predict(fit, one, "expression", batch = "new"),
        predict(fit, one, "expression", batch = cells$batch[400])
    ), 0.9)
    expect_message(predict(fit, one), "give `batch`")
})

test_that("one batch is no batch, and odd ones are handled", {
    fit <- quickFit(batch = rep("a", 120))
    expect_identical(fit$embedding, quickFit()$embedding)
    expect_identical(
        predict(fit, SIM$counts, batch = rep("a", 120)), predict(fit)
    )
    renamed <- predict(fit, SIM$counts, batch = rep("b", 120))
    expect_lt(disagreement(renamed, fit$embedding), 0.02)
    expect_error(quickFit(batch = c(NA, 2:120 %% 2)), "NA for cell \"cell1\"")
    lonely <- suppressWarnings(quickFit(batch = c("a", rep("b", 119))))
    expect_equal(otherShare(lonely$latent, SIM$cells$label), numeric(120))
    expect_lt(disagreement(lonely$embedding, fit$embedding), 0.05)
})

test_that("types that are each in one batch alone stay apart", {
    for (effect in c(0, 0.5)) {
        sim <- simulateCells(
            800, 400, 4, n_batches = 2, batch_effect = effect, seed = 2
        )
        type <- as.integer(sim$cells$label)
        keep <- type != as.integer(sim$cells$batch)
        fit <- vasc(sim$counts[, keep], batch = sim$cells$batch[keep], seed = 1)
        for (space in fit[c("embedding", "latent")]) {
            expect_lt(mean(otherShare(space, type[keep])), 0.01)
        }
    }
})

test_that("several variables are all removed", {
    kit <- rep(c("v2", "v3"), 450)
    x <- as.matrix(MIXED$counts)
    x[1:130, kit == "v3"] <- 3 * x[1:130, kit == "v3"]
    batch <- data.frame(donor = MIXED$cells$batch, kit = kit)
    expect_lt(mean(otherShare(quickFit(x, batch = batch[1])$latent, kit)), 0.1)
    fit <- vasc(x, batch = batch, seed = 1)
    expect_gt(mean(otherShare(fit$latent, batch$donor)), 0.55)
    expect_gt(mean(otherShare(fit$latent, kit)), 0.4)
    expect_lt(mean(otherShare(fit$latent, MIXED$cells$label)), 0.01)
    expect_identical(predict(fit, x, batch = batch[2:1]), fit$embedding)
    expect_identical(
        predict(fit, x, batch = unname(as.list(batch))), fit$embedding
    )
    expect_error(predict(fit, x, batch = kit), "\"donor\", \"kit\"")
})

test_that("`as_batch` decodes every cell as that batch would show it", {
    batch <- MIXED$cells$batch
    fit <- vasc(MIXED$counts, batch = batch, seed = 1)
    from <- batch == levels(batch)[1]
    to <- batch == levels(batch)[2]
    own <- predict(fit, type = "expression")
    other <- predict(fit, type = "expression", as_batch = levels(batch)[2])
    expect_identical(other[, to], own[, to])
    seen <- logNormalise(MIXED$counts, 2000, 2)
    expect_gt(cor(
        rowMeans(other[, from] - own[, from]),
        rowMeans(seen[, to]) - rowMeans(seen[, from])
    ), 0.9)
    expect_identical(other, predict(
        fit, MIXED$counts, "expression", batch = batch, as_batch = batch[to][1]
    ))
    expect_error(predict(fit, type = "dropout", as_batch = "x"), "`as_batch`")
    expect_error(predict(fit, as_batch = batch[1]), "`as_batch`")
    expect_error(
        predict(fit, type = "dropout", as_batch = batch), "one for each"
    )
    expect_error(
        predict(quickFit(), type = "dropout", as_batch = 1), "without batches"
    )
})

test_that("a level that two variables share is named by its variable", {
    fit <- quickFit(batch = list(plate = 1:120 %% 2, day = 1:120 %% 3))
    decoded <- function(...) predict(fit, type = "expression", ...)
    expect_error(decoded(as_batch = 1), "named by its variable")
    same <- decoded(as_batch = c(day = 1, plate = 0)) == decoded()
    expect_equal(unname(which(colSums(!same) == 0)), seq(4, 120, by = 6))
})

test_that("a new batch of one type is not spread over the others", {
    cells <- MIXED$cells
    old <- cells$batch != levels(cells$batch)[3]
    fit <- vasc(MIXED$counts[, old], batch = cells$batch[old], seed = 1)
    for (type in levels(cells$label)) {
        own <- !old & cells$label == type
        latent <- predict(
            fit, MIXED$counts[, own], "latent", batch = cells$batch[own]
        )
        near <- cpp_nearest(fit$latent, latent, 1, 1)$index
        expect_gt(mean(cells$label[old][near] == type), 0.95)
    }
})
