#' Settings for training
#'
#' Every setting that is left out takes its recipe's value. Each is one number,
#' one string or one flag unless it says otherwise.
#'
#' @section Defaults:
#' `n` is the number of cells trained on. A recipe refuses a setting that has no
#' value here. For few cells, the fast recipe lowers `n_pcs` to under half of
#' them, `n_latent` to `n_pcs`, and `n_neighbours` to their square root. From
#' 12,000 cells on it also looks within groups of like cells, and adds the
#' components that stand above a group's noise: up to 96 to `n_pcs`, and as many
#' to `n_latent`. A value that you give is never raised.
#'
#' | Setting | Fast | Paper |
#' |---|---|---|
#' | `max_epochs` | `ceiling(sqrt(n) / 3)` | `5000` |
#' | `batch_size` | `128` | `if (n > 150) 256 else 32` |
#' | `learning_rate` | `0.007` | `0.0001` |
#' | `optimiser` | `"adam"` | `"rmsprop"` |
#' | `zero_inflation` | `TRUE` | `TRUE` |
#' | `temperature` | | `if (n > 1000) "annealed" else "fixed"` |
#' | `variance` | `"learned"` | `if (n > 1000) "learned" else "fixed"` |
#' | `encoder` | `32` | `c(512, 128, 32)` |
#' | `decoder` | `32` | `c(32, 128, 512)` |
#' | `dropout` | `0.02` | `0.5` |
#' | `kl_weight` | `1` | `1` |
#' | `n_pcs` | `70` | |
#' | `n_latent` | `32` | |
#' | `n_neighbours` | `20` | |
#' | `neighbour_weight` | `1` | |
#' | `anchor_weight` | `0.01` | |
#' | `sampled_genes` | `512` | |
#' | `per_million` | | `TRUE` |
#' | `l1` | | `0.01` |
#' | `min_epochs` | | `500` |
#' | `check_every` | | `50` |
#' | `min_improvement` | | `1` |
#' | `max_cells` | `20000` | `100000` |
#'
#' @section Checkpoints:
#' The training state is saved every `checkpoint_every` epochs and on Ctrl-C.
#' Repeat the call to resume, to the same result as an unbroken run; a `seed` of
#' `NULL` is taken from the file. Each of several runs has a file of its own.
#' A file from other data or settings, or a damaged one, is an error and is
#' never overwritten. So is a path that cannot be written to, before training;
#' a save that fails later is a warning. Without a file, a single interrupted
#' run resumes if the next fit repeats its call and seed.
#'
#' Of the checkpoints that earlier versions wrote, the paper recipe's resume
#' under the settings that they recorded. The fast recipe's are left as they
#' are, with a message, and the fit starts afresh.
#'
#' @param max_epochs Whole number: the most epochs to train. An epoch is 20
#'   steps in the fast recipe, which runs them all, and one pass over the cells
#'   in the paper's. More fits the genes more closely, and takes longer.
#' @param batch_size Whole number: cells drawn for a step. More gives steadier,
#'   slower steps.
#' @param learning_rate Number: the step size. Higher is quicker, until the fit
#'   diverges, which is an error.
#' @param optimiser `"adam"` or `"rmsprop"`.
#' @param zero_inflation Flag: whether the decoder has its zero-inflation layer.
#' @param temperature Paper only. The gate's temperature: `"fixed"` at 1, or
#'   `"annealed"` toward 0.5.
#' @param variance The latent log-variance: `"fixed"` or `"learned"`.
#' @param encoder,decoder Whole numbers: the widths of up to 8 hidden layers, of
#'   up to 8,192 each. Wider ones can learn more, and take longer.
#' @param dropout Number below 1: the share of genes hidden from the encoder in
#'   training. The fast recipe adds noise of the same variance instead. More
#'   gives a smoother model that tells fewer cells apart.
#' @param kl_weight Number: the weight of the prior. More gives smoother
#'   denoised values, and less detail within types.
#' @param n_pcs Fast only. Whole number: principal components in the first
#'   layer. More keeps weaker signals, along with more noise.
#' @param n_latent Fast only. Whole number: the latent space's dimensions, at
#'   most `n_pcs`. More leaves room for more types.
#' @param n_neighbours Fast only. Whole number: the neighbours that draw each
#'   cell on the map. More blurs small groups.
#' @param neighbour_weight Fast only. Number: how hard they draw it. More gives
#'   tighter groups.
#' @param anchor_weight Fast only. Number: how firmly the map is held to a
#'   layout that keeps distances. More gives truer gaps between groups, and less
#'   detail within them.
#' @param sampled_genes Fast only. Whole number: the genes that a step decodes.
#'   More sharpens denoised values, and takes longer.
#' @param per_million Paper only. Flag: whether whole counts are scaled to a
#'   million in each cell. Other values are always taken as they are.
#' @param l1 Paper only. Number: the first layer's L1 penalty. More makes it
#'   rest on fewer genes.
#' @param min_epochs,check_every,min_improvement Paper only. From `min_epochs`
#'   on, training stops when the mean loss of the last `check_every` epochs is
#'   less than `min_improvement` below that of as many before them. Raising the
#'   first two trains for longer, and the last for less.
#' @param max_cells Whole number: beyond this many cells, training uses a sketch
#'   of about this size that favours rare types. All cells are mapped. More
#'   resolves rarer types, and takes more time and memory.
#' @param block_size Whole number: cells read at a time. It changes memory use
#'   and never the result. By default, 40 million entries or 10,000 cells.
#' @param keep_epochs Whole numbers: epochs after which the training cells' map
#'   is kept in `fit$snapshots`.
#' @param checkpoint String: a file to save the training state in, and to resume
#'   from if it exists.
#' @param checkpoint_every Whole number: epochs between saves.
#' @param check_droplets Flag: `FALSE` takes every barcode for a cell, even
#'   where most look like empty droplets.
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
                        n_latent = NULL, per_million = NULL,
                        check_droplets = NULL) {
    control <- Filter(Negate(is.null), mget(names(formals(vascControl))))
    for (name in names(control)) checkSetting(control[[name]], name)
    structure(control, class = "vascControl")
}

checkSetting <- function(x, name) {
    count <- function(min, max = 1e7) checkCount(x, min, max, name)
    choice <- function(...) checkChoice(x, c(...), name)
    switch(name,
        batch_size = count(1, LIMITS$batch_size),
        n_pcs = , n_latent = count(2, LIMITS$components),
        n_neighbours = count(1, LIMITS$components),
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
        zero_inflation = , per_million = , check_droplets = checkFlag(x, name),
        encoder = , decoder = checkCounts(x, LIMITS$layers, LIMITS$layer, name),
        keep_epochs = checkCounts(x, 1e5, 1e7, name),
        checkpoint = checkString(x, name),
        count(1)
    )
}
