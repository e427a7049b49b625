# One small fit, made on first use, for the tests of plots and scores.
delayedAssign("plot_sim", simulateCells(90, 120, seed = 1))
delayedAssign("plot_fit", vasc(plot_sim$counts, seed = 1))
