# Time, memory and the printing of tables.

showTable <- function(title, table, digits = 3) {
    if (NROW(table) == 0) return(invisible())
    withr::local_options(knitr.kable.NA = "")
    cat("\n##", title, "\n\n")
    writeLines(knitr::kable(
        table, "pipe", digits, format.args = list(scientific = FALSE)
    ))
}

geometricMean <- function(x) exp(mean(log(x)))

# The value of a call, and the seconds in each of its stages.
timeStages <- function(call) {
    marks <- NULL
    mark <- function(name) {
        marks <<- c(marks, stats::setNames(as.numeric(Sys.time()), name))
    }
    value <- withCallingHandlers(call, vasc_stage = function(s) mark(s$message))
    mark("end")
    stage <- utils::head(names(marks), -1)
    seconds <- tapply(diff(marks), factor(stage, unique(stage)), sum)
    list(value = value, seconds = c(seconds))
}

# Megabytes, from Linux's account of this process.
memoryOf <- function(field) {
    line <- grep(field, readLines("/proc/self/status"), value = TRUE)
    as.numeric(gsub("\\D", "", line)) * 1024 / 1e6
}

# The most megabytes that a call adds to the process.
peakOf <- function(call) {
    writeLines("5", "/proc/self/clear_refs")
    resting <- memoryOf("VmRSS")
    force(call)
    memoryOf("VmHWM") - resting
}

# OpenBLAS's best rate on two threads, and the kernel that it chose. It is
# preloaded in a new process, since R's own BLAS would answer otherwise.
# VASC_OPENBLAS names the library, if the system has none.
sgemmRate <- function() {
    preload <- Sys.getenv("VASC_OPENBLAS", "libopenblas.so.0")
    callr::r(
        function(path) {
            Rcpp::sourceCpp(path)
            as.data.frame(sgemm_speed(2048, 2))
        },
        list(benchmarkFile("sgemm.cpp")),
        env = c(LD_PRELOAD = preload, OPENBLAS_NUM_THREADS = "2")
    )
}
