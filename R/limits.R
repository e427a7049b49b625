# The stated limits, all far above real use.
LIMITS <- list(
    min_cells = 4, min_genes = 2, cells = 2e8, genes = 2e6, layer = 8192,
    layers = 8, components = 256, batch_size = 4096, batches = 1000,
    variables = 100, threads = 256, runs = 1000
)

checkShape <- function(genes, cells) {
    if (genes > LIMITS$genes || cells > LIMITS$cells) {
        fail(
            "The data have ", withCommas(genes), " genes and ",
            withCommas(cells), " cells; the limits are ",
            withCommas(LIMITS$genes), " genes and ", withCommas(LIMITS$cells),
            " cells. If cells are in rows, use `transposed = TRUE`."
        )
    }
}

# Refuses a request before anything is allocated for it. `bytes` is the most
# that the call holds at once: its result and its working copies.
checkMemory <- function(bytes, what, remedy) {
    if (fitsInMemory(bytes)) return(invisible())
    # Some of what is in use may be garbage.
    if (bytes <= memoryLimit()) gc()
    if (!fitsInMemory(bytes)) {
        fail(
            what, " needs ", gigabytes(bytes), " of memory, and this machine ",
            "has ", gigabytes(max(0, memoryLeft())), " left of ",
            gigabytes(memoryLimit()), ". ", remedy
        )
    }
}

# Asking the system takes longer than a small request does.
fitsInMemory <- function(bytes) bytes < 5e7 || bytes <= memoryLeft()

memoryLeft <- function() memoryLimit() - ps::ps_memory_info()[["rss"]]

gigabytes <- function(bytes) paste(withCommas(signif(bytes / 1e9, 3)), "GB")

# The machine's memory, or the container's where that is less.
memoryLimit <- function() {
    files <- c(
        "/sys/fs/cgroup/memory.max",
        "/sys/fs/cgroup/memory/memory.limit_in_bytes"
    )
    caps <- unlist(lapply(files[file.exists(files)], readLines, n = 1))
    min(
        ps::ps_system_memory()$total, as.numeric(caps[caps != "max"]),
        mem.maxVSize() * 2^20
    )
}

CORES <- new.env(parent = emptyenv())

# Counting starts a process, so it is repeated only if a setting has changed.
countCores <- function() {
    settings <- list(Sys.getpid(), options(), Sys.getenv())
    if (!identical(CORES$settings, settings)) {
        CORES$count <- parallelly::availableCores()
        CORES$settings <- settings
    }
    CORES$count
}
