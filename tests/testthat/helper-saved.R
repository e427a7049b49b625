# Saved models and checkpoints. tools/fixtures.R describes a case.

fixturePath <- function(version, name) {
    test_path("fixtures", paste0("format-", version), paste0(name, ".rds"))
}

# With its `fit`. NULL where its object's package is absent.
readCase <- function(name, version) {
    boxed <- name == "experiment"
    if (boxed && !requireNamespace("SingleCellExperiment", quietly = TRUE)) {
        return(NULL)
    }
    case <- readRDS(fixturePath(version, name))
    c(case, list(fit = if (boxed) getVASC(case$object) else case$object))
}

readCases <- function(names, version) {
    Filter(Negate(is.null), lapply(setNames(nm = names), readCase, version))
}

# The predictions may be for the first cells only.
expect_predicts_as_saved <- function(case, types = names(case$predicted)) {
    given <- case$arguments
    design <- given[names(given) %in% c("batch", "covariates")]
    for (type in types) {
        saved <- as.matrix(case$predicted[[type]])
        found <- list(do.call(predict, c(list(case$fit, case$x, type), design)))
        if (type != "novelty") found[[2]] <- predict(case$fit, type = type)
        for (values in lapply(found, as.matrix)) {
            values <- values[seq_len(nrow(saved)), seq_len(ncol(saved))]
            expect_identical(dimnames(as.matrix(values)), dimnames(saved))
            expect_lt(max(abs(values - saved)), 1e-4)
        }
    }
}

throughText <- function(x) {
    path <- withr::local_tempfile()
    saveRDS(x, path, ascii = TRUE, compress = FALSE)
    readRDS(path)
}

# The address of every leaf of a nested list.
leaves <- function(x, at = integer()) {
    if (!is.list(x)) return(list(at))
    unlist(lapply(seq_along(x), function(i) leaves(x[[i]], c(at, i))), FALSE)
}

expect_any_change_refused <- function(fit) {
    parts <- Filter(function(at) length(fit$model[[at]]) > 0, leaves(fit$model))
    said <- vapply(parts, function(at) {
        fit$model[[at]] <- fit$model[[at]][-1]
        tryCatch(class(predict(fit))[1], error = conditionMessage)
    }, "")
    expect_match(said, "damaged")
}
