# What the precomputed vignettes share: other methods, measures and wording.

# lapply() on two forked workers. `fun` must keep to one thread.
onWorkers <- function(x, fun) {
    n_workers <- if (.Platform$OS.type == "unix") 2 else 1
    results <- parallel::mclapply(x, fun, mc.cores = n_workers)
    for (result in results) {
        if (is.null(result)) stop("A worker ended without a result.")
        if (inherits(result, "try-error")) stop(result)
    }
    results
}

# `grid`, with the named numbers that `fun` returns for each of its rows.
# `fun` takes the row's values in order.
overGrid <- function(grid, fun) {
    rows <- onWorkers(seq_len(nrow(grid)), function(i) {
        do.call(fun, unname(as.list(grid[i, , drop = FALSE])))
    })
    cbind(grid, do.call(rbind, rows))
}

gridOf <- function(...) {
    expand.grid(..., stringsAsFactors = FALSE, KEEP.OUT.ATTRS = FALSE)
}

named <- function(x) stats::setNames(nm = x)

defaultFit <- function(x, seed = 1, ...) {
    vasc::vasc(x, seed = seed, n_threads = 1, verbose = FALSE, ...)
}

# The scale of the default recipe's denoised values.
logNormalise <- function(x, depth = stats::median(Matrix::colSums(x))) {
    log2(1 + sweep(as.matrix(x), 2, depth / Matrix::colSums(x), "*"))
}

# PCA, t-SNE and UMAP, all from log-normalised values of every gene.
peerMaps <- function(set) {
    x <- loadSet(set)$expr
    settings <- list(tsne_pcs = 500, perplexity = 0.2, umap_pcs = 30, seed = 1)
    cached(paste0("peers-", set), x, settings, {
        logged <- logNormalise(x)
        gram <- eigen(crossprod(logged - rowMeans(logged)), symmetric = TRUE)
        pcs <- function(n) {
            kept <- seq_len(min(n, dim(x) - 1))
            gram$vectors[, kept] %*% diag(sqrt(pmax(gram$values[kept], 0)))
        }
        withr::with_seed(settings$seed, list(
            PCA = pcs(2),
            "t-SNE" = Rtsne::Rtsne(
                pcs(settings$tsne_pcs),
                perplexity = settings$perplexity * ncol(x),
                pca = FALSE, check_duplicates = FALSE
            )$Y,
            UMAP = uwot::umap(pcs(settings$umap_pcs), n_threads = 1)
        ))
    })
}

# The five maps that are compared, less any that collapsed.
allMaps <- function(set, fit = defaultFit(loadSet(set)$expr)) {
    ours <- list(
        "VASC default" = fit$embedding, "VASC paper" = paperFit(set)$embedding
    )
    c(Filter(Negate(is.null), ours), peerMaps(set))
}

# scoreEmbedding(), with NA for a fit that collapsed.
scoreOrNA <- function(map, labels) {
    if (is.null(map)) {
        return(c(nmi = NA, ari = NA, homogeneity = NA, completeness = NA))
    }
    vasc::scoreEmbedding(map, labels, seed = 1)
}

# The share of cells whose 5 nearest cells vote for their own label.
voteAccuracy <- function(map, labels) {
    labels <- as.integer(factor(labels))
    near <- FNN::get.knn(map, 5)$nn.index
    mean(apply(near, 1, function(i) which.max(tabulate(labels[i]))) == labels)
}

# The chance that a positive case scores above a negative one.
auroc <- function(score, positive) {
    n <- sum(positive)
    (mean(rank(score)[positive]) - (n + 1) / 2) / sum(!positive)
}

decimals <- function(x, digits = 2) sprintf("%.*f", digits, x)

percent <- function(x) sprintf("%.1f%%", 100 * x)

whole <- function(x) format(x, big.mark = ",", trim = TRUE)

verdict <- function(met) ifelse(met %in% TRUE, "holds", "does not hold")

inWords <- function(x) {
    if (length(x) == 0) x <- "none"
    knitr::combine_words(x, oxford_comma = FALSE)
}

showTable <- function(x, digits = 2, ...) {
    knitr::kable(x, digits = digits, row.names = FALSE, ...)
}

# A table of data sets, with the credit that each one carries.
describeSets <- function(sets) {
    showTable(do.call(rbind, Map(function(name, set) {
        data.frame(
            Set = name, Cells = ncol(set$expr), Genes = nrow(set$expr),
            Labels = length(unique(set$cells$label)), Unit = set$unit,
            "Data and labels from" = set$citation, check.names = FALSE
        )
    }, names(sets), sets)))
}

chartTheme <- function() {
    ggplot2::theme_bw(base_size = 10) + ggplot2::theme(
        panel.grid.minor = ggplot2::element_blank(),
        strip.background = ggplot2::element_blank(),
        legend.position = "bottom"
    )
}

chartColours <- function(title = NULL) {
    ggplot2::scale_colour_manual(title, values = c("#0072B2", "#D55E00"))
}
