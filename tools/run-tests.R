# Runs the tests on the installed package: all, or those that match a pattern.
# VASC_TEST_RECORD may name a file for each test's reason to skip, or NA.

Sys.setenv(NOT_CRAN = "true")
record <- Sys.getenv("VASC_TEST_RECORD")
unlink(record)
pattern <- commandArgs(trailingOnly = TRUE)
results <- as.data.frame(testthat::test_dir(
    "tests/testthat", filter = if (length(pattern) > 0) pattern[1],
    package = "vasc", load_package = "installed", reporter = "summary",
    stop_on_failure = FALSE
))
failed <- results$failed > 0 | results$error
skipped <- results$skipped & !failed
if (nzchar(record)) {
    reason <- vapply(results$result, function(outcomes) {
        skip <- Find(function(one) inherits(one, "expectation_skip"), outcomes)
        if (is.null(skip)) NA_character_ else conditionMessage(skip)
    }, "")
    saveRDS(data.frame(results[c("file", "test")], reason), record)
}
writeLines(sprintf("FAILED %s: %s", results$file, results$test)[failed])
cat(sprintf(
    "%d passed, %d failed, %d skipped\n",
    sum(!failed & !skipped), sum(failed), sum(skipped)
))
quit(status = as.integer(any(failed)))
