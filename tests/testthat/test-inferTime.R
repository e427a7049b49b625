# Geodesic distances by Floyd and Warshall, with gaps joined shortest first.
plainTime <- function(points, root, n_averaged, k) {
    nearestOf <- function(x) t(apply(as.matrix(dist(x)), 1, order))
    near <- nearestOf(points)[, seq_len(n_averaged), drop = FALSE]
    points <- t(apply(near, 1, function(i) colMeans(points[i, , drop = FALSE])))
    direct <- as.matrix(dist(points))^2
    near <- nearestOf(points)[, seq_len(k + 1)]
    linked <- diag(nrow(points)) == 1
    linked[cbind(c(row(near)), c(near))] <- TRUE
    repeat {
        path <- ifelse(linked | t(linked), direct, Inf)
        for (i in seq_len(nrow(path))) {
            path <- pmin(path, outer(path[, i], path[i, ], "+"))
        }
        time <- unname(apply(path[root, , drop = FALSE], 2, min))
        reached <- is.finite(time)
        if (all(reached)) return(time / max(time))
        linked[which.min(ifelse(outer(reached, !reached), direct, Inf))] <- TRUE
    }
}

test_that("time is the shortest path from the root, across gaps too", {
    cases <- list(
        simulatePath(120)$counts, simulateCells(120, 300, 2, seed = 1)$counts
    )
    for (x in cases) {
        fit <- quickFit(x)
        scores <- t(unpackFloats(modelEngine(fit$model)$reference))
        scores <- sweep(scores, 2, apply(scores, 2, sd), "*")
        expect_equal(
            unname(inferTime(fit, 7)), plainTime(scores, 7, 5, 30),
            tolerance = 0.01
        )
    }
})

test_that("time follows a path, also beyond the sketch", {
    path <- simulatePath(900)
    fit <- quickFit(path$counts, settings = list(max_cells = 300))
    beyond <- setdiff(seq_len(900), fit$model$trained)
    root <- beyond[which.min(path$age[beyond])]
    time <- inferTime(fit, root)
    expect_named(time, colnames(path$counts))
    expect_equal(range(time), c(0, 1))
    expect_equal(time[[root]], 0)
    expect_gt(cor(time[beyond], path$age[beyond]), 0.97)
    expect_gt(cor(time[-beyond], path$age[-beyond]), 0.97)
    expect_identical(inferTime(fit, root, n_threads = 2), time)
})

test_that("the root is marked, numbered or named alike", {
    fit <- quickFit()
    cells <- rownames(fit$embedding)
    marks <- seq_along(cells) %in% c(3, 9)
    time <- inferTime(fit, c(3, 9))
    expect_identical(inferTime(fit, marks), time)
    expect_identical(inferTime(fit, replace(marks, 1, NA)), time)
    expect_identical(inferTime(fit, rev(setNames(marks, cells))), time)
    expect_identical(inferTime(fit, cells[c(9, 3, 3)]), time)

    expect_error(inferTime(fit, marks & FALSE), "marks no cell")
    expect_error(inferTime(fit, marks | TRUE), "marks every cell")
    expect_error(inferTime(fit, marks[-1]), "one value for each")
    expect_error(inferTime(fit, as.numeric(marks)), "different positions")
    expect_error(inferTime(fit, "type1"), "does not have: \"type1\"")
    expect_error(inferTime(fit, NULL), "TRUE or FALSE for each cell")
})

test_that("every kind of model gives every cell a finite time", {
    fits <- lapply(c(
        readCases(c("batches", "logged-paper", "subset"), 1),
        readCases(c("fast", "paper", "design", "sketch"), 2)
    ), `[[`, "fit")
    copies <- unname(as.matrix(SIM$counts))[, rep(1:4, each = 30)]
    few <- quickFit(SIM$counts[, 1:4])
    for (fit in c(fits, list(paperFit(), quickFit(copies), few))) {
        time <- inferTime(fit, 1)
        expect_length(time, nrow(fit$embedding))
        expect_equal(range(time), c(0, 1))
    }
})
