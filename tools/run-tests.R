# Runs the tests on the installed package: all, or those that match a pattern.

Sys.setenv(NOT_CRAN = "true")
pattern <- commandArgs(trailingOnly = TRUE)
results <- as.data.frame(testthat::test_dir(
    "tests/testthat", filter = if (length(pattern) > 0) pattern[1],
    package = "vasc", load_package = "installed", reporter = "summary",
    stop_on_failure = FALSE
))
failed <- results$failed > 0 | results$error
skipped <- results$skipped & !failed
writeLines(sprintf("FAILED %s: %s", results$file, results$test)[failed])
cat(sprintf(
    "%d passed, %d failed, %d skipped\n",
    sum(!failed & !skipped), sum(failed), sum(skipped)
))
quit(status = as.integer(any(failed)))
