shipped <- function(name) {
    system.file("benchmarks", name, package = "vasc", mustWork = TRUE)
}

# What a script assigns, by name, without its comments and line breaks.
definitionsIn <- function(path) {
    code <- as.list(parse(path, keep.source = FALSE))
    code <- Filter(function(line) rlang::is_call(line, "<-"), code)
    names(code) <- vapply(code, function(line) deparse(line[[2]]), "")
    lapply(code, `[[`, 3)
}

test_that("the yardsticks are the original ones, but for the data's folder", {
    for (name in c("score.R", "score_model.R", "score_tasks.R")) {
        original <- definitionsIn(sharedPath("bench", name))
        for (reader in intersect(c("readSet", "splitSet"), names(original))) {
            original[[reader]][[2]]$dir <- quote(DATA_DIR)
        }
        found <- definitionsIn(shipped(name))
        found$DATA_DIR <- NULL
        expect_gt(length(original), 10)
        expect_identical(found, original)
    }
})

test_that("the baseline and other methods' results are the original ones", {
    for (name in c("torch_baseline.py", "published.csv", "peer_maps.csv.gz")) {
        expect_identical(
            readLines(shipped(name)), readLines(sharedPath("bench", name))
        )
    }
    measured <- read.csv(sharedPath("bench", "measured_model.csv"))
    expect_equal(
        read.csv(shipped("scvi.csv")), measured[measured$method == "scvi", ],
        ignore_attr = "row.names"
    )
})
