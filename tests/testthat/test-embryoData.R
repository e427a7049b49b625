EMBRYO_FILES <- list(
    counts.txt = c("\tE3.1.1\tE7.2.1", "GATA2\t0\t85", "TDGF1\t12\t0"),
    "E-MTAB-3929.sdrf.txt" = c(
        paste0("Source Name", paste0("\tCharacteristics[", c(
            "developmental stage", "inferred lineage", "individual",
            "inferred trophectoderm subpopulation", "inferred pseudo-time"
        ), "]", collapse = "")),
        "E7.2.1\tembryonic day 7\ttrophectoderm\tE7.2\tpolar\t40.2",
        "E3.1.1\tembryonic day 3\tnot applicable\tE3.1\tnot applicable\t0.5"
    )
)

# The folder in the address says what is wrong with the annotation file.
serveEmbryos <- function(port, files) {
    httpuv::startServer("127.0.0.1", port, list(call = function(request) {
        name <- basename(request$PATH_INFO)
        fault <- if (name == "counts.txt") "" else dirname(request$PATH_INFO)
        lines <- switch(fault,
            "/cut" = files[[name]][1:2], "/page" = "<html></html>",
            files[[name]]
        )
        list(
            status = if (fault == "/absent") 404L else 200L,
            headers = list("Content-Type" = "text/plain"),
            body = paste0(lines, "\n", collapse = "")
        )
    }))
    cat("ready\n")
    httpuv::service(0)
}

test_that("absent files are downloaded, and broken ones never kept", {
    skip_if_not_installed("httpuv")
    skip_if_not_installed("callr")
    withr::local_envvar(no_proxy = "127.0.0.1")
    port <- httpuv::randomPort()
    server <- callr::r_bg(serveEmbryos, list(port, EMBRYO_FILES), stderr = NULL)
    withr::defer(server$kill())
    server$poll_io(30000)
    dir <- file.path(withr::local_tempdir(), "cache")
    fetch <- function(folder) {
        url <- sprintf("http://127.0.0.1:%d/%s", port, folder)
        suppressMessages(embryoData(dir, url))
    }
    errors <- c(absent = "Could not download", cut = "E3.1.1", page = "lacks")
    for (fault in names(errors)) {
        expect_error(fetch(fault), errors[[fault]])
        expect_length(list.files(dir), 0)
    }
    data <- fetch("whole")
    expect_setequal(list.files(dir), names(EMBRYO_FILES))
    expect_equal(data$counts["GATA2", ], c(E3.1.1 = 0, E7.2.1 = 85))
    expect_equal(data$cells, data.frame(
        stage = ordered(c("E3", "E7"), paste0("E", 3:7)),
        lineage = factor(1:2, 1:4, c("pre-lineage", "TE", "EPI", "PE")),
        subpopulation = factor(c(NA, "polar"), c("mural", "polar")),
        pseudotime = c(0.5, 40.2), embryo = c("E3.1", "E7.2"),
        row.names = c("E3.1.1", "E7.2.1")
    ))
    expect_identical(fetch("absent"), data)
})

test_that("the study's own files are joined by cell", {
    data <- embryoData(sharedPath("data", "E-MTAB-3929"), "file:///unused")
    cells <- data$cells
    expect_equal(dim(data$counts), c(490, 1529))
    expect_equal(as.character(cells$stage), substr(colnames(data$counts), 1, 2))
    expect_equal(tabulate(cells$lineage), c(433, 861, 127, 108))
    expect_equal(tabulate(cells$subpopulation), c(471, 248))
    expect_false(anyNA(cells$pseudotime))
})
