# The published recipe beside an independent prototype, at its settings.

source("inst/benchmarks/common.R")

# Measured once, on a prototype that shares no code with the package.
PROTOTYPE_NMI <- c(yan = 0.795, biase = 0.923, petropoulos = 0.451)

control <- vascControl(
    min_epochs = 600, max_epochs = 600, variance = "fixed",
    temperature = "fixed"
)
sets <- wanted(names(PROTOTYPE_NMI))
showTable("NMI after 600 epochs", rowsOver(sets, function(name) {
    d <- readSet(name)
    fit <- vasc(
        d$expr, recipe = "paper", seed = 1, n_threads = 1, control = control
    )
    c(
        vasc = scoreMap(fit$embedding, d)[["nmi"]],
        prototype = PROTOTYPE_NMI[[name]]
    )
}))
