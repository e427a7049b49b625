# Every pair of a group's cell and another cell of its batch, one by one.
plainMarkers <- function(x, groups, batch = 1, linear = x) {
    batch <- rep_len(batch, ncol(x))
    parts <- lapply(levels(factor(groups)), function(group) {
        pairs <- which(arr.ind = TRUE, outer(
            groups == group, groups != group
        ) & outer(batch, batch, `==`))
        own <- pairs[, 1]
        other <- pairs[, 2]
        data.frame(
            group, gene = rownames(x), pairs = nrow(pairs),
            auroc = rowMeans(sign(x[, own] - x[, other])) / 2 + 0.5,
            own = rowMeans(linear[, own]), other = rowMeans(linear[, other]),
            detected = rowMeans(x[, which(groups == group)] > 0),
            detected_others = rowMeans(x[, which(groups != group)] > 0)
        )
    })
    all <- do.call(rbind, parts)
    least <- 1e-6 * nrow(x) * weighted.mean(all$own, all$pairs)
    all$log2_fold_change <- log2((all$own + least) / (all$other + least))
    all
}

expect_markers <- function(found, expected) {
    key <- function(table) paste(table$group, table$gene)
    expect_setequal(key(found), key(expected))
    columns <- c("auroc", "log2_fold_change", "detected", "detected_others")
    expect_equal(
        found[columns], expected[match(key(found), key(expected)), columns],
        ignore_attr = TRUE, tolerance = 1e-9
    )
}

counts <- SIM$counts
label <- SIM$cells$label
shares <- sweep(as.matrix(counts), 2, Matrix::colSums(counts), `/`)
plate <- rep_len(c("a", "a", "b", "c"), 120)
delayedAssign("fit", quickFit())

test_that("markers equal those from all pairs of cells, best first", {
    markers <- rankGenes(fit, counts, by = label)
    expect_named(markers, c(
        "group", "gene", "auroc", "log2_fold_change", "detected",
        "detected_others", "rank"
    ))
    expect_markers(markers, plainMarkers(shares, label))
    first <- markers[markers$group == "type1", ]
    expect_equal(first$rank, 1:150)
    expect_false(is.unsorted(-first$auroc))
    expect_identical(
        rankGenes(fit, counts, by = label, n_threads = 2, block_size = 7),
        markers
    )
    expect_markers(
        rankGenes(fit, counts, by = label, normalise = FALSE),
        plainMarkers(as.matrix(counts), label)
    )
})

test_that("fold changes are of means, whichever form the values have", {
    markers <- rankGenes(fit, counts, by = label)
    expect_markers(rankGenes(fit, log1p(shares * 1e4), by = label), markers)
    expect_markers(rankGenes(fit, log2(1 + shares * 1e6), by = label), markers)
    expect_markers(rankGenes(fit, log1p(counts), by = label), markers)
})

test_that("cells without a group are left out, and the rest matched by name", {
    two <- replace(as.character(label), label == "type2", NA)
    expected <- plainMarkers(shares, two)
    expect_markers(rankGenes(fit, counts, by = two), expected)
    named <- rev(setNames(two, colnames(counts))[!is.na(two)])
    expect_markers(rankGenes(fit, counts, by = named), expected)
})

test_that("cells are compared within their batches", {
    fit <- quickFit(batch = plate)
    expect_markers(
        rankGenes(fit, counts, by = label), plainMarkers(shares, label, plate)
    )
    expect_markers(
        rankGenes(fit, counts[, 100:21], by = label[100:21]),
        plainMarkers(shares[, 100:21], label[100:21], plate[100:21])
    )
    kit <- rep(1:2, each = 60)
    expect_markers(
        rankGenes(quickFit(batch = data.frame(plate, kit)), counts, by = label),
        plainMarkers(shares, label, paste(plate, kit))
    )
})

test_that("a group that has its batch to itself is compared across batches", {
    groups <- ifelse(plate == "c", "alone", as.character(label))
    expect_message(
        markers <- rankGenes(quickFit(batch = plate), counts, by = groups),
        "across batches.*\"alone\"\\."
    )
    of <- function(table, alone) table[(table$group == "alone") == alone, ]
    expect_markers(of(markers, TRUE), of(plainMarkers(shares, groups), TRUE))
    others <- plate != "c"
    within <- plainMarkers(shares[, others], groups[others], plate[others])
    found <- merge(markers, within, by = c("group", "gene"))
    expect_equal(found$auroc.x, found$auroc.y)
})

test_that("one read gives the same markers on any budget of memory", {
    before <- dir(tempdir())
    groups <- factor(label)
    for (batch in list(rep(1, 120), plate, rep(1:3, c(70, 49, 1)))) {
        find <- function(budget) {
            disk <- countingSource(counts)
            values <- list(source = disk$source, by_depth = TRUE, log_base = 0)
            resources <- newResources(2, NULL, 25)
            found <- findMarkers(values, groups, batch, resources, budget)
            expect_equal(disk$reads, 120)
            found
        }
        expect_identical(find(0), find(1e9))
        expect_identical(find(5000), find(1e9))
    }
    expect_identical(dir(tempdir()), before)
})

test_that("a wrong `by` is refused", {
    refused <- function(by, why, ...) {
        expect_error(rankGenes(fit, counts, by = by, ...), why)
    }
    refused(rep("a", 120), "two or more groups")
    refused(sin(1:120), "go in `along`")
    refused(label[1:7], "`by`.*120 cells, not 7")
    refused(data.frame(label, plate), "one vector")
    refused("label", "no column \"label\".*getVASC")
    refused(label, "NULL if `along`", along = 1:120)
    expect_error(rankGenes(fit, -counts, by = label), "Negative")
})
