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

# `given` is a vector, or a matrix, data frame or list of several.
checkVariables <- function(given, argument) {
    n <- if (rlang::is_bare_list(given)) length(given) else NCOL(given)
    checkThat(n <= LIMITS$variables, argument, paste0(
        "at most ", LIMITS$variables, " variables, not ", withCommas(n),
        ". Each is a column, with a row for each cell"
    ))
}

# Refuses a request before anything is allocated for it. `bytes` is the most
# that the call holds at once: its result and its working copies.
checkMemory <- function(bytes, what, remedy) {
    if (fitsInMemory(bytes)) return(invisible())
    # Some of what is in use may be garbage.
    if (bytes <= memoryLimit()) gc()
    if (!fitsInMemory(bytes)) {
        fail(
            what, " needs ", gigabytes(bytes), " of memory, and this session ",
            "has ", gigabytes(max(0, memoryLeft())), " left of ",
            gigabytes(memoryLimit()), ". ", remedy
        )
    }
}

# Asking the system takes longer than a small request does.
fitsInMemory <- function(bytes) bytes < 5e7 || bytes <= memoryLeft()

gigabytes <- function(bytes) paste(withCommas(signif(bytes / 1e9, 3)), "GB")

memoryLimit <- function() min(memoryLimits())

# Each limit counts another measure of what the process holds.
memoryLeft <- function() {
    limits <- memoryLimits()
    min(limits - ps::ps_memory_info()[names(limits)], na.rm = TRUE)
}

# In bytes, by the names of ps_memory_info(). Tests give another `root`.
memoryLimits <- function(root = "") {
    c(
        rss = min(
            ps::ps_system_memory()$total, mem.maxVSize() * 2^20,
            cgroupLimit(root), slurmLimit()
        ),
        vms = processLimit("address space", root),
        data = processLimit("data size", root)
    )
}

linesIfThere <- function(paths) {
    as.character(unlist(lapply(paths[file.access(paths, 4) == 0], readLines)))
}

# The least of these numbers. Words such as "max" mean that there is no limit.
leastLimit <- function(text) {
    min(as.numeric(grep("^[0-9]+$", text, value = TRUE)), Inf)
}

# Containers, Slurm and systemd set it on the process's control group or on any
# above it. Version 2 of cgroups names no controller.
cgroupLimit <- function(root) {
    lines <- linesIfThere(paste0(root, "/proc/self/cgroup"))
    files <- function(controller, mount, name) {
        start <- paste0("^[0-9]+:", controller, ":/")
        path <- sub(start, "", grep(start, lines, value = TRUE))
        top <- paste0(root, "/sys/fs/cgroup", mount)
        folders <- Reduce(
            file.path, unlist(strsplit(path, "/")), top, accumulate = TRUE
        )
        file.path(folders, name)
    }
    leastLimit(linesIfThere(c(
        files("", "", "memory.max"),
        files("([^:]*,)?memory(,[^:]*)?", "/memory", "memory.limit_in_bytes")
    )))
}

# Slurm may also watch a job without a control group. Its unit is the MiB, and 0
# means all of the node.
slurmLimit <- function() {
    asked <- function(name) leastLimit(sub("^0$", "", Sys.getenv(name)))
    2^20 * min(
        asked("SLURM_MEM_PER_NODE"),
        asked("SLURM_MEM_PER_CPU") * asked("SLURM_CPUS_ON_NODE")
    )
}

# The soft limit that ulimit sets.
processLimit <- function(name, root) {
    lines <- linesIfThere(paste0(root, "/proc/self/limits"))
    leastLimit(sub(paste0("^Max ", name, " +([0-9]+) .*"), "\\1", lines))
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
