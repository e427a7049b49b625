# lintr on all R code but the generated files.

files <- system2("git", c("ls-files", "'*.R'", "'*.Rmd'"), stdout = TRUE)
knitted <- file.path("vignettes", dir("tools/vignettes", "[.]Rmd$"))
files <- setdiff(files, c("R/RcppExports.R", knitted))
found <- parallel::mclapply(files, function(file) {
    vapply(lintr::lint(file), function(lint) {
        paste0(file, ":", lint$line_number, ": ", lint$message)
    }, "")
}, mc.cores = 2)
writeLines(unlist(found))
quit(status = as.integer(length(unlist(found)) > 0))
