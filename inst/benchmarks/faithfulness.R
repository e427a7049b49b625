# The published recipe beside an independent prototype, at its settings.

source("inst/benchmarks/common.R")
measured <- read.csv(file.path(SHARED, "bench", "measured.csv"))
prototype <- measured[measured$method == "paper-prototype-1e-4", ]

control <- vascControl(
    min_epochs = 600, max_epochs = 600, variance = "fixed",
    temperature = "fixed"
)
sets <- named(c("yan", "biase", "petropoulos"))
showTable("NMI after 600 epochs", rowsOver(sets, function(name) {
    d <- withReference(loadSet(name))
    fit <- vasc(
        d$expr, recipe = "paper", seed = 1, n_threads = 1, control = control
    )
    c(
        vasc = scoreMap(fit$embedding, d)[["nmi"]],
        prototype = prototype$nmi[prototype$set == name]
    )
}))
