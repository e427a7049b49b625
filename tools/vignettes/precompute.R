# Knits the vignettes that need data which the package cannot ship.
#
#   Rscript tools/vignettes/precompute.R [embryo] [performance] [model]
#
# Run it in the package's root, with vasc installed. VASC_SHARED names the
# folder that holds data/ and bench/ (default ../shared). VASC_CACHE names the
# folder for the published recipe's fits and the other methods' maps (default
# tools::R_user_dir("vasc", "cache")); empty it when that recipe changes.

SOURCES <- normalizePath(file.path("tools", "vignettes"), mustWork = TRUE)
source(file.path(SOURCES, "fits.R"))
source(file.path(SOURCES, "helpers.R"))
Sys.setenv(VASC_SHARED = normalizePath(sharedPath(), mustWork = TRUE))

precompute <- function(name) {
    withr::local_dir("vignettes")
    unlink(Sys.glob(file.path("figures", paste0(name, "-*.png"))))
    knitr::opts_chunk$set(
        collapse = TRUE, comment = "#>", error = FALSE, message = FALSE,
        dev = "ragg_png", dpi = 96, fig.width = 7, fig.height = 4,
        fig.path = file.path("figures", paste0(name, "-")), fig.cap = ""
    )
    file <- paste0(name, ".Rmd")
    knitr::knit(
        file.path(SOURCES, file), file,
        quiet = TRUE, envir = new.env(parent = globalenv())
    )
    note <- "<!-- Generated from tools/vignettes/%s: edit that file. -->"
    text <- trimws(readLines(file), "right")
    writeLines(c(text, "", sprintf(note, file)), file)
    message("Wrote ", file.path("vignettes", file))
}

available <- sub("[.]Rmd$", "", list.files(SOURCES, "[.]Rmd$"))
wanted <- commandArgs(trailingOnly = TRUE)
if (length(wanted) == 0) wanted <- available
if (!all(wanted %in% available)) {
    stop("Choose from: ", toString(available), call. = FALSE)
}

options(knitr.kable.NA = "", width = 80)
for (name in wanted) precompute(name)
