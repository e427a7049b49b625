# Fails if a test was skipped in every run that the given files record. A test
# that skips half way counts as skipped, since its second half never ran.

# A GPU, or the lack of one; a package that no registry has; real data that
# cannot ship.
EXCUSES <- "CUDA|BPCells|the shared data are absent"

runs <- do.call(rbind, lapply(commandArgs(trailingOnly = TRUE), readRDS))
tests <- split(runs$reason, paste0(runs$file, ": ", runs$test))
unrun <- Filter(function(reasons) !anyNA(reasons), tests)
excused <- vapply(unrun, function(reasons) any(grepl(EXCUSES, reasons)), NA)
writeLines(sprintf(
    "%s %s (%s)", ifelse(excused, "Excused", "NEVER RUN"), names(unrun),
    vapply(unrun, function(reasons) toString(unique(reasons)), "")
))
quit(status = as.integer(!all(excused)))
