test_that("each pipeline's matrix comes the right way round, with names", {
    # A square one shows its orientation only by its files' names.
    for (x in list(randomCounts(5, 8), randomCounts(6, 6))) {
        genes <- rownames(x)
        cells <- colnames(x)
        ids <- paste0("E", seq_along(genes))
        turned <- Matrix::t(x)
        folders <- list(
            kallisto = folderWith(
                cells_x_genes.mtx = turned, cells_x_genes.genes.txt = ids,
                cells_x_genes.genes.names.txt = genes,
                cells_x_genes.barcodes.txt = cells
            ),
            alevin = folderWith(
                quants_mat.mtx = turned, quants_mat_cols.txt = genes,
                quants_mat_rows.txt = cells
            ),
            parse = folderWith(
                count_matrix.mtx = turned,
                all_genes.csv = c(
                    "gene_id,gene_name,genome", paste0(ids, ",", genes, ",m")
                ),
                cell_metadata.csv = c("bc_wells,sample", paste0(cells, ",s1"))
            ),
            geo = folderWith(
                GSM1_counts.mtx = x, GSM1_barcodes.tsv.gz = cells,
                GSM2_barcodes.tsv.gz = rev(cells),
                GSE9_features.tsv = paste0(ids, "\t", genes)
            ),
            from_r = folderWith(
                expr.mtx = x,
                genes.csv = c(",x", paste0(seq_along(genes), ",", genes)),
                cells.txt = c("x", paste0(seq_along(cells), "\t", cells))
            ),
            from_pandas = folderWith(
                X.mtx = x, obs.csv = c(",barcode", paste0(cells, ",A")),
                var.csv = c(",gene_ids", paste0(genes, ",", ids))
            )
        )
        for (name in names(folders)) {
            expect_identical(readExpression(folders[[name]]), x, label = name)
        }
    }
    x <- randomCounts(5, 8)
    folder <- folderWith(
        matrix.mtx = Matrix::t(x), genes.tsv = rownames(x),
        barcodes.tsv = colnames(x)
    )
    expect_identical(readExpression(folder), x)
    expect_false(openFile(folder)$cells_in_rows)
})

test_that("alevin-fry's splicing states are added up, or chosen", {
    x <- randomCounts(4, 7)
    folder <- folderWith(
        quants_mat.mtx = Matrix::t(rbind(x, 2 * x, 4 * x)),
        quants_mat_cols.txt = outer(rownames(x), c("", "-U", "-A"), paste0),
        quants_mat_rows.txt = colnames(x)
    )
    expect_message(all <- readExpression(folder), "spliced . unspliced")
    expect_identical(all, 7 * x)
    expect_identical(readQuietly(folder, layer = "unspliced"), 2 * x)
    file <- suppressMessages(openFile(folder, prefer = "spliced"))
    expect_identical(file$read(1:7), x)
})

test_that("companions that are not understood are an error", {
    x <- randomCounts(5, 8)
    genes <- rownames(x)
    cells <- colnames(x)
    read <- function(...) {
        readExpression(file.path(folderWith(s1_m.mtx = x, ...), "s1_m.mtx"))
    }
    expect_error(read(rows.txt = genes, cols.txt = cells), "\"rows.txt\"")
    expect_error(read(s1_names.txt = genes), "s1_names.txt")
    expect_error(
        read(a_genes.txt = genes, b_genes.txt = genes, cells.txt = cells),
        "b_genes.txt"
    )
    expect_error(
        read(s1_genes.txt = genes, s2_m.mtx = x, s2_cells.txt = cells),
        "no barcodes.tsv"
    )
    expect_error(read(genes.txt = c("A", genes), cells.txt = cells), "6 names")
    expect_identical(read(notes.txt = "None."), withoutNames(x))
})

test_that("kallisto's prefixes tell the cells of its samples apart", {
    x <- randomCounts(5, 4)
    barcodes <- c("ACGT", "TTGA", "ACGT", "TTGA")
    prefixes <- c("AAAA", "AAAA", "AAAC", "AAAC")
    read <- function(...) {
        readExpression(folderWith(
            cells_x_genes.mtx = Matrix::t(x), ...,
            cells_x_genes.genes.txt = rownames(x),
            cells_x_genes.barcodes.txt = barcodes
        ))
    }
    colnames(x) <- paste0(prefixes, barcodes)
    expect_identical(read(cells_x_genes.barcodes.prefix.txt = prefixes), x)
    padded <- c(paste0(prefixes, " "), "")
    expect_identical(read(cells_x_genes.barcodes.prefix.txt.gz = padded), x)
    expect_error(
        read(cells_x_genes.barcodes.prefix.txt = prefixes[-1]),
        "prefix.txt.*truncated"
    )
})
