# R's code analysis of the installed package: undefined names, wrong calls,
# partly matched arguments, unused variables, and functions that nothing calls.

namespace <- asNamespace("vasc")
found <- utils::capture.output(codetools::checkUsageEnv(
    namespace, suppressPartialMatchArgs = FALSE, suppressLocalUnused = FALSE
))
code <- dir("R", full.names = TRUE)
code <- code[basename(code) != "RcppExports.R"]
words <- table(unlist(lapply(code, function(file) {
    utils::getParseData(parse(file, keep.source = TRUE))$text
})))
entries <- c(
    getNamespaceExports("vasc"), grep("[.]", ls(namespace), value = TRUE)
)
unused <- setdiff(intersect(names(words)[words == 1], ls(namespace)), entries)
found <- c(
    found, sprintf("%s is never used", unused[!startsWith(unused, "cpp_")])
)
writeLines(found)
quit(status = as.integer(length(found) > 0))
