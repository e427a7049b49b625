# Knits the vignettes that need data which the package cannot ship.
#
#   Rscript tools/vignettes/precompute.R [analysis] [embryo] [performance]
#
# Run it in the package's root, with vasc and pngquant installed. VASC_SHARED
# names the folder that holds data/ (default ../shared). The published recipe's
# fits take half an hour, so they are kept in the folder that VASC_CACHE names
# (default tools::R_user_dir("vasc", "cache")); empty it when that recipe
# changes.

SOURCES <- normalizePath(file.path("tools", "vignettes"), mustWork = TRUE)
TARGET <- normalizePath("vignettes", mustWork = TRUE)
DATA <- normalizePath(
    file.path(Sys.getenv("VASC_SHARED", "../shared"), "data"), mustWork = TRUE
)
source(file.path(SOURCES, "cache.R"))

# The vignettes' code finds the data where a reader would put them.
knitBesideData <- function(name) {
    file.symlink(c(DATA, file.path(SOURCES, "parts")), ".")
    options(knitr.kable.NA = "", width = 80)
    knitr::opts_knit$set(root.dir = getwd())
    knitr::opts_chunk$set(
        collapse = TRUE, comment = "#>", error = FALSE, message = FALSE,
        dev = "ragg_png", dpi = if (name == "performance") 120 else 200,
        fig.width = 8, fig.height = 4,
        fig.path = file.path("figures", paste0(name, "-"))
    )
    knitr::knit(
        file.path(SOURCES, paste0(name, ".Rmd")), quiet = TRUE,
        envir = list2env(list(vasc = cachedVasc), parent = globalenv())
    )
}

precompute <- function(name) {
    withr::local_dir(withr::local_tempdir())
    text <- trimws(readLines(knitBesideData(name)), "right")
    figures <- list.files("figures", full.names = TRUE)
    # Few colours keep the installed package under 5 MB.
    shrink <- c("--force", "--strip", "--nofs", "--ext", ".png", 24, figures)
    if (system2("pngquant", shrink) != 0) stop("pngquant failed.")

    unlink(Sys.glob(file.path(TARGET, "figures", paste0(name, "-*.png"))))
    file.copy(figures, file.path(TARGET, "figures"))
    file <- paste0(name, ".Rmd")
    note <- "<!-- Generated from tools/vignettes/%s: edit that file. -->"
    writeLines(c(text, "", sprintf(note, file)), file.path(TARGET, file))
    message("Wrote ", file.path("vignettes", file))
}

available <- sub("[.]Rmd$", "", list.files(SOURCES, "[.]Rmd$"))
wanted <- commandArgs(trailingOnly = TRUE)
if (length(wanted) == 0) wanted <- available
if (!all(wanted %in% available)) {
    stop("Choose from: ", toString(available), call. = FALSE)
}
for (name in wanted) precompute(name)
