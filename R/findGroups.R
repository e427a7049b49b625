GROUPS <- list(
    neighbours = 15, resolution = 0.25,
    # In standard deviations. The halves of a normal cloud lie 2.7 apart, and
    # those of an evenly filled one 3.5.
    same = 3, distinct = 6,
    # Cells to cluster, and how many of them each centre stands for.
    most_cells = 20000, per_centre = 20
)

#' Find groups of like cells
#'
#' Clusters the latent space. The default needs no tuning: cells of one profile
#' give one group, and a rare type that is distinct keeps its own.
#'
#' Each cell is linked to its nearest 15, the more strongly the more neighbours
#' they share, and the Leiden algorithm cuts this graph at a resolution of 0.25.
#' A resolution alone cuts large types and swallows small ones, so two steps
#' follow. Both measure how many pooled standard deviations lie between two
#' groups' centres. Groups less than 3 apart are joined, as parts of one cloud.
#' Then each group is clustered by itself, again and again, and any part that
#' lies 6 or more from the rest is split off.
#'
#' Of more than 20,000 cells, those that the model was trained on are clustered,
#' and the others join the group with the nearest local centre. The result is
#' the same on every call, and R's random numbers are left alone.
#'
#' @param fit A fit from [vasc()]. For one that [getVASC()] took from a subset,
#'   only the subset's cells are grouped.
#' @param resolution `NULL`, or a number for the Leiden algorithm alone, without
#'   the two steps. Higher gives more groups; try 1 to cut types into states.
#' @inheritParams vasc
#'
#' @return A factor with each cell's group, named by cell. Groups are numbered
#'   from the largest down. For a fit from [getVASC()], the cells are the
#'   object's, in its order.
#' @references Traag VA, Waltman L and van Eck NJ (2019). From Louvain to
#'   Leiden: guaranteeing well-connected communities. *Scientific Reports* 9,
#'   5233.
#' @seealso [rankGenes()] for the groups' markers, and [compareConditions()].
#' @examples
#' sim <- simulateCells(seed = 1)
#' fit <- vasc(sim$counts, seed = 1)
#' groups <- findGroups(fit)
#' table(groups, sim$cells$label)
#' plot(fit, colour_by = groups)
#' @export
findGroups <- function(fit, resolution = NULL, n_threads = NULL) {
    fit <- openFit(fit)
    if (!is.null(resolution)) checkNumber(resolution, 0, 1000)
    n_threads <- newResources(n_threads, NULL)$n_threads
    wanted <- objectCells(fit)
    cells <- sort(unique(wanted))
    some <- cellsToCluster(cells, trainedCells(fit$model))
    points <- unname(fit$latent[some, , drop = FALSE])
    groups <- rep(NA_integer_, nrow(fit$latent))
    groups[some] <- usingSeed(1, clusterPoints(points, resolution, n_threads))
    others <- cells[is.na(groups[cells])]
    groups[others] <- nearestGroup(
        fit$latent, others, points, groups[some], n_threads
    )
    by_size <- order(-tabulate(groups))
    stats::setNames(
        factor(match(groups[wanted], by_size)), rownames(fit$latent)[wanted]
    )
}

# The sketch favours rare cells. Where it has too few of these, others fill up.
cellsToCluster <- function(cells, trained) {
    others <- setdiff(cells, trained)
    room <- max(0, GROUPS$most_cells - (length(cells) - length(others)))
    filling <- others[spreadSample(length(others), room)]
    sort(c(intersect(cells, trained), filling))
}

# Each row's group, as numbers from 1 without gaps.
clusterPoints <- function(points, resolution, n_threads) {
    if (!is.null(resolution)) return(leiden(points, resolution, n_threads))
    groups <- leiden(points, GROUPS$resolution, n_threads)
    groups <- cpp_join_close(points, groups, GROUPS$same)
    splitDistinct(points, groups, n_threads)
}

# Modularity overlooks a part that is small beside the whole graph, so each
# group is searched by itself.
splitDistinct <- function(points, groups, n_threads) {
    for (cells in split(seq_along(groups), groups)) {
        own <- points[cells, , drop = FALSE]
        parts <- distinctParts(own, leiden(own, 1, n_threads))
        if (max(parts) == 1) next
        groups[cells] <- max(groups) + splitDistinct(own, parts, n_threads)
    }
    match(groups, unique(groups))
}

# A part is distinct if it is far from each of the others, or from all of them
# together: a diffuse rare type may be near some fringe of a large one.
distinctParts <- function(points, pieces) {
    clouds <- cpp_join_close(points, pieces, GROUPS$same)
    far <- vapply(seq_len(max(clouds)), function(cloud) {
        max(cpp_join_close(points, 1L + (clouds == cloud), GROUPS$distinct)) > 1
    }, NA)
    parts <- cpp_join_close(points, clouds, GROUPS$distinct)
    parts <- ifelse(far[clouds], -clouds, parts)
    match(parts, unique(parts))
}

leiden <- function(points, resolution, n_threads) {
    if (nrow(points) <= GROUPS$neighbours) return(rep(1L, nrow(points)))
    # A few cells must not all be each other's neighbours.
    k <- min(GROUPS$neighbours, nrow(points) %/% 3)
    links <- cpp_shared_neighbours(points, k, n_threads)
    graph <- igraph::make_graph(links$ends, n = nrow(points), directed = FALSE)
    # The resolution goes by position, since igraph 2.1 renamed it.
    found <- igraph::membership(
        igraph::cluster_leiden(graph, "modularity", links$weight, resolution)
    )
    match(found, unique(found))
}

# For these rows of `latent`, the group that has the nearest centre. A group has
# several, so that it may have any shape.
nearestGroup <- function(latent, rows, points, groups, n_threads) {
    if (length(rows) == 0) return(integer())
    centres <- lapply(split(seq_along(groups), groups), function(cells) {
        own <- points[cells, , drop = FALSE]
        seeds <- own[seq(1, nrow(own), by = GROUPS$per_centre), , drop = FALSE]
        home <- c(cpp_nearest(seeds, own, 1, n_threads)$index)
        rowsum(own, home) / c(table(home))
    })
    owner <- rep(seq_along(centres), vapply(centres, nrow, 0L))
    centres <- do.call(rbind, centres)
    blocks <- split(rows, seq_along(rows) %/% 50000L)
    unlist(use.names = FALSE, lapply(blocks, function(block) {
        cells <- latent[block, , drop = FALSE]
        owner[cpp_nearest(centres, cells, 1, n_threads)$index]
    }))
}
