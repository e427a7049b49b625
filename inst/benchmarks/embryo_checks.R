# The VASC paper's claims about its map of the embryo, as one table. The paper
# gives no thresholds, so the criteria are this package's. The embryo vignette
# shows its use. Needs the cluster package.

EMBRYO_MARKERS <- c(
    "PGF", "GCM1", "CYP19A1", "MUC15", "CD24", "CCR7", "GREM2", "CGA", "GATA2",
    "TDGF1", "ESRG", "GDF3", "DNMT3L"
)

# The measured markers' better rank on the two axes of a map.
markerRanks <- function(map, fit, counts) {
    colnames(map) <- NULL
    ranking <- vasc::rankGenes(fit, counts, along = map)
    ranks <- pmin(ranking$rank_along1, ranking$rank_along2)
    ranks <- stats::setNames(ranks, ranking$gene)
    ranks[intersect(EMBRYO_MARKERS, ranking$gene)]
}

fiveNearest <- function(map) {
    distance <- as.matrix(stats::dist(map))
    diag(distance) <- Inf
    t(apply(distance, 1, order)[1:5, ])
}

measureEmbryoMap <- function(map, fit, study) {
    cells <- study$cells
    unit <- function(v) v / sqrt(sum(v^2))
    # The direction in which the study's pseudo-time rises fastest.
    time <- unit(stats::coef(stats::lm(cells$pseudotime ~ map))[-1])
    outside <- cells$lineage == "TE"
    inside <- cells$lineage %in% c("EPI", "PE")
    across <- unit(rowMeans(sapply(c("E5", "E6", "E7"), function(day) {
        now <- cells$stage == day
        colMeans(map[inside & now, ]) - colMeans(map[outside & now, ])
    })))
    side <- drop(map %*% across)
    fifth <- map[cells$stage == "E5", ]
    early <- cells$lineage[cells$stage == "E5"] == "pre-lineage"
    votes <- rowMeans(matrix(early[fiveNearest(fifth)], ncol = 5))
    c(
        stats::cor(map %*% time, cells$pseudotime, method = "spearman"),
        mean(diff(tapply(map %*% time, cells$stage, stats::median)) > 0),
        acos(abs(sum(across * time))) * 180 / pi,
        mean(outer(side[inside], side[outside], ">")),
        mean((votes > 0.5) == early),
        mean(cluster::silhouette(early + 1, stats::dist(fifth))[, 3]),
        mean(markerRanks(map, fit, study$counts) <= 100),
        mean(cells$embryo[fiveNearest(map)] != cells$embryo)
    )
}

# A row for each measure, with the least that it `needs`.
EMBRYO_CRITERIA <- data.frame(
    measure = c(
        "One trajectory: correlation with the study's time",
        "One trajectory: share of days that follow the day before",
        "Inner cell mass leaves TE: angle to time, in degrees",
        "Inner cell mass leaves TE: AUROC",
        "Day 5 splits: cells that their neighbours place rightly",
        "Day 5 splits: silhouette",
        "Markers in the first 100 of an axis: share",
        "Not the paper's claim: neighbours from other embryos"
    ),
    needs = c(0.9, 1, 60, 0.9, 0.9, 0.5, 1, NA),
    digits = c(2, 2, 0, 2, 2, 2, 2, 2)
)

# A column for each of the named `maps`. Scores that meet their criterion are in
# Markdown's bold.
checkEmbryo <- function(maps, fit, study) {
    criteria <- EMBRYO_CRITERIA
    shown <- function(x) {
        ifelse(is.na(x), "", sprintf("%.*f", as.integer(criteria$digits), x))
    }
    columns <- lapply(maps, function(map) {
        scores <- measureEmbryoMap(map, fit, study)
        bold <- ifelse((scores >= criteria$needs) %in% TRUE, "**", "")
        paste0(bold, shown(scores), bold)
    })
    data.frame(
        Measure = criteria$measure, Needs = shown(criteria$needs), columns,
        check.names = FALSE
    )
}
