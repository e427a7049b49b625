# The R blocks that a reader sees, less those that say that they are not run.
visibleCode <- function(lines) {
    fences <- matrix(grep("^```", lines), nrow = 2)
    opening <- lines[fences[1, ]]
    shown <- grepl("^``` ?\\{?r\\b", opening) &
        !grepl("(echo|include) = FALSE", opening) &
        !startsWith(lines[fences[1, ] + 1], "# Not run")
    unlist(Map(function(from, to) {
        lines[seq(from + 1, to - 1)]
    }, fences[1, shown], fences[2, shown]))
}

vignetteLines <- function(name) {
    folder <- test_path("..", "..", "vignettes")
    skip_if_not(dir.exists(folder), "the vignettes' sources are absent")
    readLines(file.path(folder, paste0(name, ".Rmd")), encoding = "UTF-8")
}

copyData <- function(files, to) {
    from <- sharedPath("data", files)
    file.copy(from, to, recursive = TRUE, copy.mode = FALSE)
}

# Runs in the fresh process, where vasc() is cut short.
runAsReader <- function() {
    vasc <- function(..., control = vasc::vascControl()) {
        control$max_epochs <- 2
        vasc::vasc(..., control = control)
    }
    reader <- list2env(list(vasc = vasc), parent = globalenv())
    grDevices::pdf(NULL)
    source("code.R", local = reader, print.eval = TRUE, encoding = "UTF-8")
    ls(reader)
}

# The names that the code makes, in a folder that has only what `fill` puts in.
runVignette <- function(name, packages, fill = identity) {
    skip_on_cran()
    sharedPath()
    for (package in c("callr", packages)) {
        skip_if_not(nzchar(system.file(package = package)), package)
    }
    folder <- withr::local_tempdir()
    dir.create(file.path(folder, "data"))
    fill(file.path(folder, "data"))
    code <- visibleCode(vignetteLines(name))
    writeLines(code, file.path(folder, "code.R"), useBytes = TRUE)
    callr::r(runAsReader, wd = folder)
}

MAP_PACKAGES <- c("knitr", "Rtsne", "uwot")

test_that("only code that a reader sees and can run is extracted", {
    lines <- c(
        "```{r a, include = FALSE}", "hidden", "```", "text", "```r", "first",
        "```", "```python", "other", "```", "```r", "# Not run: slow.", "slow",
        "```", "```{r b}", "second", "```", "``` r", "third", "```"
    )
    expect_identical(visibleCode(lines), c("first", "second", "third"))
})

test_that("the getting-started vignette runs", {
    made <- runVignette("vasc", c("HSMMSingleCell", "scater", "Seurat"))
    expect_true(all(c("fit", "called", "sce", "cells") %in% made))
})

test_that("the embryo vignette runs from the study's files", {
    packages <- c(MAP_PACKAGES, "cluster", "limma", "GO.db", "org.Hs.eg.db")
    made <- runVignette("embryo", packages, function(data) {
        copyData("E-MTAB-3929", data)
    })
    expect_true(all(c("time", "ranking", "ranks", "enriched") %in% made))
})

test_that("the whole analysis runs from the counts", {
    packages <- c("edgeR", "knitr", "Seurat", "SingleCellExperiment")
    made <- runVignette("analysis", packages, function(data) {
        copyData(c("kang_ifnb.rds", "kang_bcells.rds", "pbmc3k.rds"), data)
    })
    expect_true(all(c("markers", "response", "sce", "found") %in% made))
})

test_that("the comparisons run, on a tenth of each set's genes", {
    sets <- c(
        "biase", "yan", "goolam", "deng", "pollen", "darmanis", "baron_mouse1"
    )
    packages <- c(MAP_PACKAGES, "FNN", "irlba", "patchwork")
    made <- runVignette("performance", packages, function(data) {
        for (name in sets) {
            set <- sharedSet(name)
            set$expr <- set$expr[seq(1, nrow(set$expr), by = 10), ]
            saveRDS(set, file.path(data, paste0(name, ".rds")))
        }
    })
    expect_true(all(c("nmi", "gap", "by_dims") %in% made))
})
