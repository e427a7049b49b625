#' Simulate labelled single-cell counts
#'
#' Draws negative binomial counts for cells of known types, for examples and
#' for tests at scale. Time and memory grow with the number of molecules drawn,
#' `n_cells * depth`, and not with genes times cells.
#'
#' @param n_cells A whole number of cells.
#' @param n_genes,n_types Whole numbers of genes and of cell types. Leave them
#'     out if `profiles` is given.
#' @param proportions `NULL` for types of equal size, or a numeric vector with
#'     the relative size of each type. The numbers of cells follow it exactly,
#'     after rounding, and the types come in random order.
#' @param depth A number: the mean total count of a cell. Depth is log-normal
#'     between cells, and no cell is empty.
#' @param profiles `NULL` to make up well separated types, or a numeric genes x
#'     types matrix of mean expression (not logged), such as the means of the
#'     types in real data. Its row and column names are kept.
#' @param n_batches A whole number of batches, which are runs of consecutive
#'     cells of equal length.
#' @param seed A whole number, which makes the result repeatable and leaves R's
#'     random numbers alone, or `NULL` to use R's generator.
#' @param dispersion A number: a count with mean `m` has variance
#'     `m + dispersion * m^2`. Raising it blurs the types; 0 is Poisson.
#' @param batch_effect A number: the standard deviation of the log of the
#'     factor by which each of several batches scales each gene.
#' @return A list of `counts`, a genes x cells `dgCMatrix`, and `cells`, a data
#'     frame with one row per cell and the factors `label` and `batch`.
#' @examples
#' sim <- simulateCells(proportions = c(6, 3, 1), n_batches = 2, seed = 1)
#' dim(sim$counts)
#' table(sim$cells)
#' @export
simulateCells <- function(n_cells = 300, n_genes = 500, n_types = 3,
                          proportions = NULL, depth = 2000, profiles = NULL,
                          n_batches = 1, seed = NULL, dispersion = 0.2,
                          batch_effect = 0.5) {
    if (!is.null(profiles)) {
        profiles <- asProfiles(profiles)
        if (missing(n_genes)) n_genes <- nrow(profiles)
        if (missing(n_types)) n_types <- ncol(profiles)
    } else if (missing(n_types) && length(proportions) > 0) {
        n_types <- length(proportions)
    }
    checkSimulation(n_cells, n_genes, n_types, n_batches, depth, profiles)
    checkNumber(dispersion, 0, 10)
    checkNumber(batch_effect, 0, 5)
    sizes <- typeSizes(proportions, n_types, n_cells)
    usingSeed(seed, {
        if (is.null(profiles)) profiles <- madeUpProfiles(n_genes, n_types)
        cells <- shuffledCells(sizes, colnames(profiles), n_batches)
        spread <- if (n_batches > 1) batch_effect else 0
        effects <- logNormals(n_genes, n_batches, spread)
        counts <- drawCounts(profiles, effects, cells, depth, dispersion)
        list(counts = counts, cells = cells)
    })
}

# The kinds are fixed so that a seed means the same under any RNGkind().
usingSeed <- function(seed, code) {
    if (is.null(seed)) return(code)
    checkCount(seed, min = -.Machine$integer.max)
    withr::with_seed(
        seed, code, .rng_kind = "Mersenne-Twister",
        .rng_normal_kind = "Inversion", .rng_sample_kind = "Rejection"
    )
}

asProfiles <- function(profiles) {
    if (length(dim(profiles)) == 2) profiles <- as.matrix(profiles)
    checkThat(
        is.matrix(profiles) && is.numeric(profiles) &&
            isWithin(profiles, 0, Inf, FALSE) && all(colSums(profiles) > 0),
        "profiles", paste(
            "a genes x types matrix of finite numbers, none negative, with",
            "some expression in each type"
        )
    )
    rownames(profiles) <- rownames(profiles, do.NULL = FALSE, prefix = "gene")
    colnames(profiles) <- colnames(profiles, do.NULL = FALSE, prefix = "type")
    checkThat(
        rlang::is_dictionaryish(colSums(profiles)), "profiles",
        "a matrix with a different name for each column, or with none"
    )
    profiles
}

checkSimulation <- function(n_cells, n_genes, n_types, n_batches, depth,
                            profiles) {
    checkCount(n_cells, max = LIMITS$cells)
    checkCount(n_genes, max = LIMITS$genes)
    checkCount(n_types)
    checkCount(n_batches, max = min(n_cells, LIMITS$batches))
    checkNumber(depth, 1, 1e7)
    if (!is.null(profiles) && any(dim(profiles) != c(n_genes, n_types))) {
        fail("`profiles` sets the genes and types: drop `n_genes`, `n_types`.")
    }
    # A bound on the non-zero values, held twice while the chunks are joined.
    values <- as.numeric(n_cells) * min(depth, n_genes)
    remedy <- "Lower `n_cells` or `depth`, or draw in parts from `profiles`."
    checkMemory(
        24 * (values + as.numeric(n_genes) * (n_types + n_batches)) +
            150 * n_cells,
        "The simulation", remedy
    )
    if (values > .Machine$integer.max) {
        fail("A sparse matrix holds fewer than 2^31 values. ", remedy)
    }
}

# Rounds by largest remainder, so that the sizes sum to `n_cells`.
typeSizes <- function(proportions, n_types, n_cells) {
    if (is.null(proportions)) proportions <- rep(1, n_types)
    checkThat(
        is.numeric(proportions) && length(proportions) == n_types &&
            isWithin(proportions, 0, Inf, FALSE) && any(proportions > 0),
        "proportions", paste(
            "one number for each of the", withCommas(n_types),
            "types, none negative and not all zero"
        )
    )
    exact <- as.vector(proportions) / sum(proportions) * n_cells
    sizes <- floor(exact)
    sizes + (rank(sizes - exact, ties.method = "first") <= n_cells - sum(sizes))
}

# Types differ a little in all genes, and much in their own markers: gene i
# marks type i, and so on in turn.
madeUpProfiles <- function(n_genes, n_types) {
    means <- logNormals(n_genes, n_types, 0.4)
    marker <- (row(means) - col(means)) %% max(10, n_types) == 0
    asProfiles(stats::rlnorm(n_genes, 0, 1.2) * means * ifelse(marker, 8, 1))
}

logNormals <- function(rows, columns, spread) {
    matrix(stats::rlnorm(rows * columns, 0, spread), rows)
}

shuffledCells <- function(sizes, types, n_batches) {
    n_cells <- sum(sizes)
    batches <- paste0("batch", seq_len(n_batches))
    batch <- ceiling(seq_len(n_cells) * as.numeric(n_batches) / n_cells)
    data.frame(
        label = rep(factor(types, types), sizes)[sample.int(n_cells)],
        batch = factor(batches, batches)[batch],
        row.names = paste0("cell", seq_len(n_cells))
    )
}

drawCounts <- function(profiles, effects, cells, depth, dispersion) {
    spread <- 0.4
    depths <- stats::rlnorm(nrow(cells), log(depth) - spread^2 / 2, spread)
    chunk <- as.integer(cumsum(depths) %/% 1e6)
    parts <- lapply(split(seq_along(depths), chunk), function(at) {
        drawChunk(profiles, effects, cells[at, ], depths[at], dispersion)
    })
    joined <- function(get) unlist(lapply(parts, get), use.names = FALSE)
    methods::new(
        methods::getClass("dgCMatrix", where = asNamespace("Matrix")),
        i = joined(function(part) part@i), x = joined(function(part) part@x),
        p = c(0L, cumsum(joined(function(part) diff(part@p)))),
        Dim = c(nrow(profiles), nrow(cells)),
        Dimnames = list(rownames(profiles), rownames(cells))
    )
}

drawChunk <- function(profiles, effects, cells, depths, dispersion) {
    groups <- split(seq_along(depths), lapply(cells, as.integer), drop = TRUE)
    bursts <- data.table::rbindlist(lapply(groups, function(at) {
        means <- profiles[, as.integer(cells$label[at[1]])] *
            effects[, as.integer(cells$batch[at[1]])]
        drawBursts(unname(means) / sum(means), at, depths[at], dispersion)
    }))
    Matrix::drop0(Matrix::sparseMatrix(
        bursts$gene, bursts$cell, x = bursts$size,
        dims = c(nrow(profiles), nrow(cells))
    ))
}

# A negative binomial count with mean m is exactly a sum of Poisson(m) bursts.
# Each has odds uniform on (0, dispersion * m) and, with q = odds / (1 + odds),
# P(size >= k) = (1 - q) q^(k - 1). So undetected genes cost nothing.
drawBursts <- function(shares, cells, depths, dispersion) {
    n_bursts <- pmax(1, stats::rpois(length(depths), depths))
    total <- sum(n_bursts)
    gene <- sample.int(length(shares), total, replace = TRUE, prob = shares)
    odds <- shares[gene] * rep(dispersion * depths, n_bursts) *
        stats::runif(total)
    level <- stats::runif(total) * (1 + odds)
    size <- as.numeric(level < 1)
    more <- which(level < odds / (1 + odds))
    size[more] <- 1 + floor(-log(level[more]) / log1p(1 / odds[more]))
    # No cell is left empty.
    last <- cumsum(n_bursts)
    size[last] <- pmax(1, size[last])
    list(gene = gene, cell = rep(cells, n_bursts), size = size)
}
