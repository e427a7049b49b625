#' Fit VASC: a latent space, a map and a model of the cells
#'
#' One call gives a latent space to cluster in, a map to look at, and a model
#' that denoises expression, places new cells and finds novel ones. Batches and
#' covariates are removed from the latent space and the map.
#'
#' @section Recipes:
#' Both are variational autoencoders with a zero-inflation layer, and
#' [vascControl()] lists their settings.
#'
#' `"fast"` models the counts at each cell's own depth. Its first layer is
#' solved by PCA, and each step decodes a sample of the genes. The latent space
#' joins what the decoder and the first layer make of a cell, and the map is
#' laid out from it. The axes of both are ordered by width, with fixed signs.
#'
#' `"paper"` is the method of Wang and Gu as published, on counts per million:
#' every gene in every step, and minutes of training. Its latent space is its
#' map, and it takes no batches or covariates.
#'
#' @section Batches:
#' One model removes all batch variables and covariates together. Batches are
#' merged where their cells have counterparts, and a type that one batch alone
#' has stays apart, unless it closely resembles a shared one. `fit$batches`
#' says how far each batch was merged, and one that stays apart draws a warning.
#'
#' **Samples within conditions.** Pass the sample, or the library, as `batch`.
#' That removes the condition too, so that a type forms one group in all
#' conditions, which is what [findGroups()] and [compareConditions()] need. The
#' counts are never changed, so the test still sees the condition. Where each
#' donor gave a sample in every condition, pass both, as in
#' `batch = c("donor", "condition")`. To keep the condition on the map, pass
#' only a variable that has cells of every condition in each of its levels.
#'
#' @section Input:
#' **Which values.** Unless `...` says otherwise, counts are taken where there
#' are any. If an object's default matrix is integrated, scaled, normalised or
#' from SCTransform, they are sought in its other assays and altExps, with a
#' message. Seurat 5's split layers are joined.
#'
#' **Which rows.** Antibodies, hashtags, guides, peaks and control probes are
#' left out with a message, where their names or a column of feature types give
#' them away. `subset_row` still counts the rows as they were given. ERCC
#' spike-ins stay, and data without any gene are taken whole.
#'
#' **Scale.** Counts, TPM, FPKM and their logs are all accepted. With
#' `logged = NA` the values decide, whatever their layer is called. Whole
#' numbers, values above 30, equal totals and rescaled counts are not logs.
#' Other values are, but are refused if their layer or format promises counts
#' and nothing in them proves otherwise.
#'
#' **Errors.** Negative or missing values and cells with no expression are
#' errors, since no cell is ever dropped. So are unfiltered droplets: over two
#' thirds of the barcodes shallow, and all like the soup of the other cells.
#' `vascControl(check_droplets = FALSE)` overrules that.
#'
#' **Values for each cell**, here and in other functions, are matched to the
#' cells by name where both have names, and otherwise by position.
#'
#' @section Limits:
#' From 4 to 200 million cells, from 2 to 2 million genes, 256 dimensions, 1,000
#' batches, 100 batch variables, 100 covariates and 1,000 runs. A request too
#' large for memory, or for the share that a container, Slurm, systemd or
#' `ulimit` allows, is refused at once.
#'
#' @param x Expression values with genes in rows: a matrix, any Matrix, a data
#'   frame, a DelayedMatrix, a BPCells matrix, a SummarizedExperiment or
#'   SingleCellExperiment, a Seurat object, or the path of anything that
#'   [readExpression()] reads. Data on disk are read in blocks.
#' @param ncomponents Whole number: the map's dimensions. Those of the latent
#'   space are `n_latent` in [vascControl()].
#' @param recipe `"fast"` or `"paper"`.
#' @param batch Each cell's donor, plate or protocol: a vector, a data frame or
#'   list of several, or the names of columns of an object's, `.h5ad`'s or
#'   loom's cell annotation. See the section on batches. Fast recipe only.
#' @param batch_strength Number from 0 to 100. 0 leaves batches alone. Above 1,
#'   batches are merged on less evidence and pressed together harder, at the
#'   risk of joining types that each lie in one batch.
#' @param labels `NULL`, or each cell's type, as a vector, a factor or a
#'   column's name, with `NA` where it is not known. The model keeps them for
#'   [transferLabels()]. With `batch` they also guide the merging, and widen the
#'   directions of the latent space in which they differ. Numbers that are not
#'   whole are only kept.
#' @param covariates Numbers for each cell whose effect is removed, such as the
#'   mitochondrial share or a cell-cycle score, in any form that `batch` takes.
#'   Depth is removed without being given. Fast recipe only.
#' @param subset_row The genes to use, as names, positions or a logical vector.
#'   Depth is still measured on all genes.
#' @param transposed Flag: whether cells are in rows.
#' @param logged `TRUE` if the values are on a log scale, `FALSE` if they are
#'   not, `NA` to decide.
#' @param n_runs Whole number: fits from consecutive seeds. The one whose map is
#'   most like the others' is returned.
#' @param seed Whole number, or `NULL` to draw one from R's generator. A seed
#'   gives the same result for any `n_threads`, `BPPARAM` and block size.
#' @param n_threads Whole number, shared among any workers. By default, the
#'   cores available, up to 8.
#' @param device `"cpu"`, or `"cuda"` for the paper recipe where the package was
#'   built for it.
#' @param control Settings from [vascControl()].
#' @param BPPARAM A BiocParallel parameter, or `NULL`. Its workers take the
#'   repeated runs, and the blocks of data on disk.
#' @param verbose Flag: whether to show progress and what was decided.
#' @param ... Which values to take. For a Bioconductor object, `assay.type` (or
#'   `exprs_values`) and `altexp`; for a Seurat object, `assay` and `layer` (or
#'   `slot`); for a path, the arguments of [readExpression()]. Counts are taken
#'   where there are any.
#'
#' @return A list of class `vasc`, plain R data that [saveRDS()] keeps:
#' \describe{
#'   \item{`embedding`}{The map: cells by `ncomponents`.}
#'   \item{`latent`}{The latent space: cells by dimensions, widest first. Hand
#'     all of it, unscaled, to `FindNeighbors()` or bluster.}
#'   \item{`batches`}{With `batch`, a data frame with a row for each: its
#'     `variable`, its name in `batch`, its number of `cells`, the `set` of
#'     batches that it was merged with, and its mixing `before` and `after`.
#'     Mixing is the share of its cells' neighbours that are from other batches,
#'     over the share expected by chance. It runs from 0 to 1, and is below 1
#'     for a batch with types or proportions of its own.}
#'   \item{`history`}{A data frame of the loss and its parts by epoch.}
#'   \item{`stopped`}{Why training ended: `"converged"` or `"max_epochs"`.}
#'   \item{`snapshots`}{The maps at `keep_epochs`.}
#'   \item{`runs`}{With `n_runs`: the `seeds`, the `chosen` run, each run's mean
#'     `disagreement` with the others (the share of variance left after
#'     alignment), the aligned `embeddings`, and each cell's `movement`: its
#'     root mean square distance from its place in the other runs.}
#'   \item{`recipe`, `settings`, `seed`, `logged`}{How it was fitted.}
#'   \item{`model`}{What [predict.vasc()] needs, with a checksum. Its fields
#'     are private. Models that earlier versions saved open as they are.}
#' }
#' @references Wang D and Gu J (2018). VASC: dimension reduction and
#'   visualization of single-cell RNA-seq data by deep variational autoencoder.
#'   *Genomics, Proteomics & Bioinformatics* 16, 320-331.
#' @seealso [runVASC()] to store the results in an object; [plot.vasc()],
#'   [predict.vasc()], [transferLabels()] and [rankGenes()] to use the model.
#' @examples
#' sim <- simulateCells(n_batches = 2, seed = 1)
#' fit <- vasc(sim$counts, batch = sim$cells$batch, seed = 1)
#' fit
#' plot(fit, colour_by = sim$cells$label)
#' clusters <- cutree(hclust(dist(fit$latent), "ward.D2"), 3)
#' table(clusters, sim$cells$label)
#' @export
vasc <- function(x, ncomponents = 2, recipe = c("fast", "paper"), batch = NULL,
                 subset_row = NULL, transposed = FALSE, logged = NA, n_runs = 1,
                 seed = NULL, n_threads = NULL, device = c("cpu", "cuda"),
                 control = vascControl(), BPPARAM = NULL,
                 verbose = interactive(), ..., covariates = NULL,
                 batch_strength = 1, labels = NULL) {
    recipe <- checkChoice(recipe, names(RECIPES))
    device <- checkChoice(device, c("cpu", "cuda"))
    checkCount(ncomponents, max = LIMITS$components)
    checkCount(n_runs, max = LIMITS$runs)
    if (!is.null(seed)) checkCount(seed, min = -.Machine$integer.max)
    checkNumber(batch_strength, 0, 100)
    checkFlag(logged, na = TRUE)
    checkFlag(verbose)
    checkThat(inherits(control, "vascControl"), "control", "from vascControl()")
    control <- do.call(vascControl, unclass(control))
    checkRecipeAllows(
        recipe, list(batch = batch, covariates = covariates), device
    )
    resources <- newResources(n_threads, BPPARAM, control$block_size)
    # With workers to train on, this machine need not have the device.
    if (is.null(BPPARAM)) checkDevice(device)

    source <- asSource(x, transposed, ..., n_threads = resources$n_threads)
    batch <- asBatch(batch, x, source)
    covariates <- asCovariates(covariates, x, source)
    factors <- describeFactors(batch, covariates)
    factors$labels <- asKeptLabels(labels, x, source)
    design <- designFor(factors, source$dim[2], batch, covariates)
    plan <- planRuns(seed, n_runs, control[["checkpoint"]], recipe)
    unset <- setdiff(names(plan$old_defaults), names(control))
    control[unset] <- plan$old_defaults[unset]
    job <- list(
        device = device, control = control, n_runs = n_runs, verbose = verbose,
        settings = resolveSettings(recipe, control, ncomponents, source$dim[2])
    )
    if (!is.null(batch)) job$settings$batch_strength <- batch_strength
    job <- loadJob(
        job, source, subset_row, logged, withGuide(design, factors$labels),
        resources
    )
    results <- runEach(
        plan$runs, trainRun, resources, job = job, remote = device == "cuda"
    )
    fit <- assembleFit(results, job, source, factors, design, resources)
    if (!is.null(batch)) {
        fit$batches <- measureMerging(fit, results, job, batch, resources)
        warnIfApart(fit$batches, batch_strength)
    }
    fit
}
