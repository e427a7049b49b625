# Lines new data's rows up with the genes of a model.

# For each row of the source, its row in the training data, or NA.
matchRows <- function(model, source) {
    genes <- modelGenes(model)
    modelled <- modelledRows(model)
    n <- length(modelled)
    if (is.null(genes) || is.null(source$genes)) {
        if (source$dim[1] != n) {
            fail(
                "Without gene names on both sides, the data must have the ",
                "model's ", withCommas(n), " genes in order, not ",
                withCommas(source$dim[1]), ".",
                if (source$dim[2] == n) TURN_HINT
            )
        }
        return(seq_len(n))
    }
    if (identical(unname(genes), unname(source$genes))) return(seq_len(n))
    rows <- matchNames(source$genes, genes)
    checkOverlap(genes, sum(!is.na(rows)), source)
    rows
}

# Symbols of two species, or symbols and ids, still share a few names by chance.
checkOverlap <- function(genes, n_shared, source) {
    if (n_shared >= 0.1 * min(length(genes), source$dim[1])) return(invisible())
    fail(
        "The data have ", withCommas(n_shared), " of the model's ",
        withCommas(length(genes)), " genes. The model has names such as ",
        listSome(genes, 3), "; the data have ", listSome(source$genes, 3), ".",
        if (mean(genes %in% source$cells) > 0.5) TURN_HINT
    )
}

# As match(), also where another tool has respelled the names. Each looser
# spelling is tried on what is left, and counts only where it is unique.
matchNames <- function(names, known) {
    at <- matchUnique(names, known)
    for (spell in list(plainSpelling, geneId, geneSymbol, numberedSymbol)) {
        open <- which(is.na(at) & isName(names))
        free <- which(tabulate(at, length(known)) == 0 & isName(known))
        if (length(open) == 0 || length(free) == 0) break
        if (identical(spell, numberedSymbol)) {
            # Copies of a name are told apart by their order alone.
            both <- intersect(repeats(names), repeats(known))
            if (length(both) > 0 || is.unsorted(at, na.rm = TRUE)) break
        }
        found <- free[matchUnique(spell(names[open]), spell(known[free]))]
        # One symbol beside two ids names two genes.
        at[open] <- replace(found, idsDiffer(names[open], known[found]), NA)
    }
    unsettled <- names[is.na(at)]
    checkUnambiguous(unsettled[unsettled %in% known & isName(unsettled)])
    at
}

matchUnique <- function(names, known) {
    at <- match(names, known)
    at[!isName(names) | names %in% c(repeats(names), repeats(known))] <- NA
    at
}

repeats <- function(names) names[duplicated(names)]

isName <- function(names) !is.na(names) & nzchar(names)

checkUnambiguous <- function(repeated) {
    if (length(repeated) == 0) return(invisible())
    fail(
        "Genes cannot be matched by name, since ", listSome(unique(repeated)),
        " name more than one row. Give the data unique names, such as gene ",
        "ids or make.unique(rownames(x))."
    )
}

respell <- function(names, pattern, replacement = "") {
    gsub(pattern, replacement, enc2utf8(names), perl = TRUE, useBytes = TRUE)
}

# Seurat turns _ and | into -; make.names() turns them into . and prefixes an X.
# Case stays, since it is all that tells a mouse's symbols from a human's.
plainSpelling <- function(names) {
    respell(respell(names, "[[:punct:] ]", "."), "^X(?=[0-9.])")
}

# Only an id has a version: AC004556.1 and AC004556.3 are different genes.
GENE_ID <- paste0(
    "(ENS[A-Z]*[GT][0-9]{6,}|[NX][MR][._-][0-9]{6,}|FBgn[0-9]{7}|",
    "WBGene[0-9]{8})(?:[._-][0-9]+)?"
)

geneId <- function(names) {
    around <- paste0("^(?:.*?[^[:alnum:]])??", GENE_ID, ".*")
    plainSpelling(respell(names, around, "\\1"))
}

idsDiffer <- function(names, others) {
    both <- which(!is.na(others))
    both <- both[hasId(names[both]) & hasId(others[both])]
    both[geneId(names[both]) != geneId(others[both])]
}

hasId <- function(names) grepl(GENE_ID, names, perl = TRUE, useBytes = TRUE)

# Without an id beside it, or the number that make.unique() gave to a copy.
geneSymbol <- function(names) {
    symbols <- plainSpelling(respell(
        names, paste0("[[:punct:] ]+", GENE_ID, "\\)?$|^", GENE_ID, "[_|: -]+")
    ))
    stems <- respell(symbols, "\\.[0-9]{1,2}$")
    ifelse(stems %in% symbols, stems, symbols)
}

numberedSymbol <- function(names) {
    symbols <- geneSymbol(names)
    first <- match(symbols, symbols)
    paste(make.unique(symbols), tabulate(first)[first])
}
