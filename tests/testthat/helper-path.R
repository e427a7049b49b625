# Cells of random `age` from 0 to 1. Each gene peaks at an age of its own: the
# first at 0, and the last at 1.
simulatePath <- function(n_cells, n_genes = 200) {
    withr::local_seed(1)
    age <- runif(n_cells)
    peaks <- seq(0, 1, length.out = n_genes)
    mean <- 0.2 + 10 * exp(-outer(peaks, age, "-")^2 / 0.05)
    names <- list(
        paste0("gene", seq_len(n_genes)), paste0("cell", seq_len(n_cells))
    )
    list(counts = array(rpois(mean, mean), dim(mean), names), age = age)
}
