# The cells of the help page's table, as text.
documentedDefaults <- function() {
    source <- test_path("..", "..", "man", "vascControl.Rd")
    page <- if (file.exists(source)) {
        tools::parse_Rd(source)
    } else {
        tools::Rd_db("vasc")[["vascControl.Rd"]]
    }
    text <- paste(as.character(page), collapse = "")
    lines <- strsplit(text, "\n")[[1]]
    rows <- grep("\\tab ", lines, fixed = TRUE, value = TRUE)
    rows <- gsub("\\\\(code|verb)[{]|[}]|\\\\cr", "", rows[-1])
    trimws(do.call(rbind, strsplit(rows, "\\tab", fixed = TRUE)))
}

test_that("the help page's table holds the recipes' defaults", {
    table <- documentedDefaults()
    settable <- setdiff(names(formals(vascControl)), RUN_SETTINGS)
    expect_setequal(table[, 1], settable)
    for (n in c(150, 151, 1000, 1001, 20000)) {
        stated <- function(code) if (nzchar(code)) eval(str2lang(code))
        for (i in seq_along(RECIPES)) {
            actual <- RECIPES[[i]]$settings(n)
            expect_identical(
                lapply(setNames(table[, i + 1], table[, 1]), stated),
                lapply(setNames(nm = table[, 1]), function(x) actual[[x]])
            )
        }
    }
})

test_that("every setting of the default recipe changes its fit", {
    changed <- list(
        batch_size = 32, learning_rate = 1e-3, optimiser = "rmsprop",
        zero_inflation = FALSE, variance = "fixed", encoder = c(20, 10),
        decoder = c(10, 20), dropout = 0.3, kl_weight = 0.1, n_pcs = 9,
        n_latent = 3, n_neighbours = 4, neighbour_weight = 5,
        anchor_weight = 0, sampled_genes = 20
    )
    places <- function(fit) fit[c("embedding", "latent")]
    usual <- places(quickFit())
    for (i in seq_along(changed)) {
        fit <- quickFit(settings = changed[i])
        expect_false(identical(places(fit), usual), label = names(changed)[i])
        expect_gt(nearestAgreement(fit$embedding, SIM$cells$label), 0.95)
    }
})
