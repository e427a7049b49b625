#' Test what a condition changes, with samples as replicates
#'
#' Sums the counts of each sample's cells in each group, and tests these sums
#' between conditions with edgeR. It also tests each group's share of the cells.
#' Cells of one sample are not independent, so a test on cells finds genes even
#' between random halves of the donors; this one does not.
#'
#' **Genes.** Each group is analysed by itself, on the samples that have at
#' least `min_cells` of it: `filterByExpr()` on the design, TMM normalisation,
#' `estimateDisp()`, and the quasi-likelihood F-test with `robust = TRUE`.
#'
#' **Abundance.** The same test is made on the numbers of cells, offset by each
#' sample's total and without a trend in the dispersion. Shares sum to one, so
#' when a large group grows, the others' shares fall.
#'
#' **Design.** It is `~ condition`, or `~ donor + condition` if donors were
#' sampled in several conditions; donors without a pair are then left out. A
#' donor's samples of one condition are summed, since they are one replicate.
#' All conditions are fitted together, and each is compared with the first.
#'
#' Data on disk are read once. Needs the edgeR and statmod packages.
#'
#' @param x Raw counts, in any form that [vasc()] takes.
#' @param condition,sample Each cell's condition and its sample: a vector, a
#'   factor, or the name of a column of an object's, `.h5ad`'s or loom's cell
#'   annotation. The first condition is a factor's first level, and otherwise
#'   the first in alphabetical or numerical order.
#' @param groups `NULL` to take all cells together, or each cell's group, such
#'   as its type, in the same forms. `NA` leaves a cell out.
#' @param donor `NULL`, or each cell's donor, in the same forms.
#' @param min_cells Whole number: the fewest cells of a group that a sample
#'   needs to count for that group's genes. Raising it drops noisy samples.
#' @inheritParams predict.vasc
#'
#' @return A list of class `vasc_comparison`, for `plot()` and `print()`:
#' \describe{
#'   \item{`genes`}{A data frame of `group`, `gene`, `log2_fold_change`,
#'     `p_value`, `fdr`, and the `condition` that is compared with the first,
#'     lowest p-value first. The FDR is Benjamini and Hochberg's over the whole
#'     table. Genes with too few counts to test have no row.}
#'   \item{`abundance`}{The same for each `group`'s share of the cells. It has
#'     no rows without two or more groups.}
#'   \item{`untested`}{Each `group` and `condition` whose genes could not be
#'     tested, and the `reason`.}
#'   \item{`cells`}{For each `sample` and `group`: its `condition`, the number
#'     of `cells`, and their `share` of the sample.}
#'   \item{`reference`, `paired`}{The first condition, and whether donors were
#'     paired.}
#' }
#' @references Robinson MD, McCarthy DJ and Smyth GK (2010). edgeR: a
#'   Bioconductor package for differential expression analysis of digital gene
#'   expression data. *Bioinformatics* 26, 139-140.
#' @seealso [findGroups()], [plot.vasc_comparison()]
#' @examples
#' if (requireNamespace("edgeR", quietly = TRUE)) {
#'     sim <- simulateCells(600, seed = 1)
#'     sample <- rep(1:6, each = 100)
#'     condition <- ifelse(sample > 3, "treated", "control")
#'     counts <- sim$counts
#'     counts[1:20, sample > 3] <- 3 * counts[1:20, sample > 3]
#'     result <- compareConditions(counts, condition, sample, sim$cells$label)
#'     print(result)
#'     plot(result)
#' }
#' @export
compareConditions <- function(x, condition, sample, groups = NULL,
                              donor = NULL, min_cells = 10, transposed = FALSE,
                              n_threads = NULL, BPPARAM = NULL,
                              block_size = NULL, ...) {
    needPackage("edgeR", "to compare conditions")
    needPackage("statmod", "to compare conditions", "CRAN")
    checkCount(min_cells)
    resources <- newResources(n_threads, BPPARAM, block_size)
    source <- asSource(x, transposed, ..., n_threads = resources$n_threads)
    checkOrientation(source)
    study <- asStudy(x, source, condition, sample, donor)
    groups <- asStudyGroups(groups, x, source)
    sizes <- unclass(table(groups, study$replicate))
    pools <- poolCells(
        source, groups, study$replicate, sizes >= min_cells, resources
    )
    genes <- nameOr(source$genes, seq_len(source$dim[1]))
    tests <- lapply(seq_len(nlevels(groups)), function(group) {
        testGenes(pools, group, study, genes)
    })
    names(tests) <- levels(groups)
    structure(class = "vasc_comparison", list(
        genes = testTable(lapply(tests, `[[`, "table"), study, genes[0]),
        abundance = testTable(testShares(sizes, study, min_cells), study),
        untested = untestedTable(tests, study, min_cells),
        cells = cellsTable(sizes, study$replicates),
        reference = levels(study$replicates$condition)[1], paired = study$paired
    ))
}

# One table from a list by group, with the FDR over all of it.
testTable <- function(tables, study, gene = NULL) {
    empty <- list(
        gene = gene, log2_fold_change = numeric(), p_value = numeric(),
        condition = character()
    )
    found <- data.table::setDF(data.table::rbindlist(
        c(list(Filter(Negate(is.null), empty)), unname(tables))
    ))
    groups <- factor(names(tables), names(tables))
    table <- data.frame(
        group = rep(groups, vapply(tables, NROW, 0)),
        found[names(found) != "condition"],
        fdr = stats::p.adjust(found$p_value, "BH"),
        condition = factor(found$condition, comparedConditions(study))
    )
    `rownames<-`(table[order(table$p_value), ], NULL)
}

untestedTable <- function(tests, study, min_cells) {
    all <- expand.grid(
        condition = comparedConditions(study), group = names(tests)
    )[2:1]
    has <- function(field) {
        unlist(lapply(tests, function(test) {
            comparedConditions(study) %in% field(test)
        }), use.names = FALSE)
    }
    all$reason <- ifelse(
        has(function(test) test$replicated), "too few counts to test a gene",
        paste(
            "fewer than two", if (study$paired) "donors" else "samples",
            "with", withCommas(min_cells), "cells in both conditions"
        )
    )
    `rownames<-`(all[!has(function(test) test$table$condition), ], NULL)
}

cellsTable <- function(sizes, replicates) {
    data.frame(
        sample = replicates$name[col(sizes)],
        group = factor(rownames(sizes), rownames(sizes))[row(sizes)],
        condition = replicates$condition[col(sizes)], cells = c(sizes),
        share = c(prop.table(sizes, 2))
    )
}
