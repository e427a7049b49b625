#' Settings for training
#'
#' Every setting that is left out takes its recipe's value, given below as
#' *fast* / *paper*. Each is one number, one string or one flag unless it says
#' otherwise.
#'
#' @param max_epochs Whole number: the most epochs to train. An epoch is 25
#'   steps / one pass over the cells. 1.2 times the root of the number of
#'   cells trained on, and at least 16 / 5,000. More keeps close
#'   neighbours better, and takes longer.
#' @param batch_size Whole number: cells drawn for a step. 128 / 256, or 32 for
#'   up to 150 cells. Larger minibatches give steadier, slower steps.
#' @param learning_rate Number: the step size. 0.008 / 0.0001. Higher is
#'   quicker, until the fit collapses.
#' @param optimiser `"adam"` / `"rmsprop"`.
#' @param zero_inflation Flag: whether the decoder has its gate. `TRUE`.
#' @param temperature The gate's temperature: `"fixed"` at 1, or `"annealed"`
#'   toward 0.5. Fixed, except for the paper recipe above 1,000 cells.
#' @param variance The latent log-variance: `"fixed"` at 1, or `"learned"`.
#'   Fixed, except for the paper recipe above 1,000 cells.
#' @param encoder,decoder Whole numbers: the widths of up to 8 hidden layers, of
#'   up to 8,192 each. `c(128, 32)` and `c(32, 32)` /
#'   `c(512, 128, 32)` and its reverse.
#' @param dropout Number below 1: the share of genes hidden from the encoder in
#'   training. The fast recipe adds noise of the same variance instead.
#'   0.02 / 0.5. More gives a smoother map that keeps fewer neighbours.
#' @param kl_weight Number: the weight of the prior. 0.1 / 1. More draws the map
#'   together.
#' @param n_pcs Fast only. Whole number: principal components in the first
#'   layer. 50, or fewer than half the cells.
#' @param n_neighbours Fast only. Whole number: the neighbours that draw each
#'   cell. 10, or a fifth of the cells. More blurs small groups.
#' @param neighbour_weight,detail_weight,distance_weight,anchor_weight Fast
#'   only. Numbers: the weights, against the reconstruction, of the terms that
#'   shape the map. The coarse neighbour term (1) draws groups tight; the fine
#'   one (4) orders cells within them; the distance term (0.05) keeps the gaps
#'   between groups true; the anchor (1) starts the map from a layout that
#'   keeps distances, and holds it there loosely so that seeds agree. Zero
#'   switches a term off.
#' @param sampled_genes,decoded_cells Fast only. Whole numbers: the genes and
#'   cells that a step decodes. 256 and 64. More sharpens denoised values, and
#'   takes longer.
#' @param l1 Paper only. Number: the first layer's L1 penalty. 0.01.
#' @param min_epochs,check_every,min_improvement Paper only. From `min_epochs`
#'   (500) on, training stops when the loss has fallen by less than
#'   `min_improvement` (1) in the last `check_every` (50) epochs.
#' @param max_cells Whole number: beyond this many cells, training uses a sketch
#'   of about this size that favours rare types. All cells are mapped. 20,000 /
#'   100,000.
#' @param block_size Whole number: cells read at a time. It changes memory use
#'   and never the result. By default, 40 million entries or 10,000 cells.
#' @param keep_epochs Whole numbers: epochs after which the training cells' map
#'   is kept in `fit$snapshots`.
#' @param checkpoint String: a file to save the training state in, every
#'   `checkpoint_every` epochs and on Ctrl-C. If it exists, the fit resumes from
#'   it, to the same result as an unbroken run. A file from other data or
#'   settings is refused, never overwritten.
#' @param checkpoint_every Whole number. 25.
#'
#' @return A list of class `vascControl`, for the `control` of [vasc()].
#' @examples
#' sim <- simulateCells(seed = 1)
#' control <- vascControl(max_epochs = 10, keep_epochs = c(1, 5))
#' names(vasc(sim$counts, control = control)$snapshots)
#' @export
vascControl <- function(max_epochs = NULL, batch_size = NULL,
                        learning_rate = NULL, optimiser = NULL,
                        zero_inflation = NULL, temperature = NULL,
                        variance = NULL, encoder = NULL, decoder = NULL,
                        dropout = NULL, kl_weight = NULL, n_pcs = NULL,
                        n_neighbours = NULL, neighbour_weight = NULL,
                        anchor_weight = NULL, sampled_genes = NULL, l1 = NULL,
                        min_epochs = NULL, check_every = NULL,
                        min_improvement = NULL, max_cells = NULL,
                        block_size = NULL, keep_epochs = NULL,
                        checkpoint = NULL, checkpoint_every = 25,
                        n_latent = NULL, per_million = NULL) {
    control <- Filter(Negate(is.null), mget(names(formals(vascControl))))
    for (name in names(control)) checkSetting(control[[name]], name)
    structure(control, class = "vascControl")
}

checkSetting <- function(x, name) {
    count <- function(min, max = 1e7) checkCount(x, min, max, name)
    choice <- function(...) checkChoice(x, c(...), name)
    switch(name,
        batch_size = count(1, LIMITS$batch_size),
        n_pcs = , n_latent = , n_neighbours = count(1, LIMITS$components),
        min_epochs = count(0),
        max_cells = count(100),
        learning_rate = checkNumber(x, 1e-12, 1e6, name = name),
        dropout = checkNumber(x, 0, 0.99, name = name),
        neighbour_weight = checkNumber(x, 1e-3, 1e3, name = name),
        kl_weight = , anchor_weight = , l1 = ,
        min_improvement = checkNumber(x, 0, 1e6, name = name),
        optimiser = choice("adam", "rmsprop"),
        temperature = choice("fixed", "annealed"),
        variance = choice("fixed", "learned"),
        zero_inflation = , per_million = checkFlag(x, name),
        encoder = , decoder = checkCounts(x, LIMITS$layers, LIMITS$layer, name),
        keep_epochs = checkCounts(x, 1e5, 1e7, name),
        checkpoint = checkString(x, name),
        count(1)
    )
}
