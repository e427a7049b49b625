test_that("memory that is in use does not count as free", {
    expect_error(
        checkMemory(memoryLimit() - 1e7, "This", ""), "needs .* left of"
    )
    expect_silent(checkMemory(1e8, "This", ""))
})

test_that("a cgroup's limit is the least on the way down to the process", {
    second <- folderWith(
        "proc/self/cgroup" = "0::/slurm/job_7/step_0",
        "sys/fs/cgroup/slurm/memory.max" = "9000",
        "sys/fs/cgroup/slurm/job_7/memory.max" = "4000",
        "sys/fs/cgroup/slurm/job_7/step_0/memory.max" = "max",
        "sys/fs/cgroup/slurm/job_8/memory.max" = "10"
    )
    first <- folderWith(
        "proc/self/cgroup" = c("5:cpu:/other", "4:blkio,memory:/a:b", "0::/"),
        "sys/fs/cgroup/memory/memory.limit_in_bytes" = "9223372036854771712",
        "sys/fs/cgroup/memory/a:b/memory.limit_in_bytes" = "4000",
        "sys/fs/cgroup/memory/other/memory.limit_in_bytes" = "10"
    )
    # A container sees its own group at the top.
    contained <- folderWith(
        "proc/self/cgroup" = "0::/docker/abc",
        "sys/fs/cgroup/memory.max" = "4000"
    )
    for (root in c(second, first, contained)) {
        expect_equal(memoryLimits(root)[["rss"]], 4000)
    }
    expect_equal(cgroupLimit(tempfile()), Inf)
})

test_that("the memory that a Slurm job asked for is a limit", {
    withr::local_envvar(
        SLURM_MEM_PER_NODE = "0", SLURM_MEM_PER_CPU = NA, SLURM_CPUS_ON_NODE = 4
    )
    expect_equal(slurmLimit(), Inf)
    withr::local_envvar(SLURM_MEM_PER_CPU = "100")
    expect_equal(memoryLimit(), 400 * 2^20)
    withr::local_envvar(SLURM_MEM_PER_CPU = NA, SLURM_MEM_PER_NODE = "300")
    expect_error(checkMemory(4e8, "This", ""), "left of 0.315 GB")
})

test_that("ulimit's limits count what the process has mapped", {
    skip_if_not(file.exists("/proc/self/limits"))
    skip_if_not_really_installed()
    code <- paste(
        "left <- vasc:::memoryLeft(); used <- ps::ps_memory_info();",
        "cat(left + used[[commandArgs(TRUE)]])"
    )
    withr::local_envvar(
        R_LIBS = paste(.libPaths(), collapse = ":"), R_TESTS = NA,
        OPENBLAS_NUM_THREADS = 1, OMP_NUM_THREADS = 1
    )
    for (limit in list(c("-v", "vms"), c("-d", "data"))) {
        said <- system(intern = TRUE, paste(
            "ulimit", limit[1], "2000000;", shQuote(R.home("bin/Rscript")),
            "-e", shQuote(code), limit[2]
        ))
        expect_equal(as.numeric(said), 2.048e9, tolerance = 0.005)
    }
})

test_that("covariates and batch variables have a limit", {
    many <- matrix(as.numeric(1:120), 120, LIMITS$variables + 1)
    for (given in list(many, as.data.frame(many), asplit(many, 2))) {
        expect_error(quickFit(covariates = given), "`covariates`.*at most 100")
    }
    expect_error(quickFit(batch = many %% 2), "`batch`.*at most 100")
})
