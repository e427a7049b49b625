# Real data and files that cannot ship. VASC_SHARED names their folder.
sharedPath <- function(...) {
    root <- Sys.getenv("VASC_SHARED", test_path("..", "..", "..", "shared"))
    skip_if_not(dir.exists(root), "the shared data are absent")
    file.path(root, ...)
}

sharedSet <- function(name) readRDS(sharedPath("data", paste0(name, ".rds")))
