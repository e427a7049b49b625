# Sourced by the other scripts, from the project's root. Installs what is missing: Debian's built
# packages where it can, else from CRAN and Bioconductor into out/library.

mkdir -p out/library
export R_LIBS=$PWD/out/library${R_LIBS:+:$R_LIBS}
export MAKEFLAGS=${MAKEFLAGS:--j$(getconf _NPROCESSORS_ONLN)}

# Installs those of the given Debian packages that exist. Fails where apt cannot be used.
apt_install() {
    command -v apt-get >/dev/null || return 1
    local root=() wanted=() package
    for package in "$@"; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            wanted+=("$package")
    done
    ((${#wanted[@]} > 0)) || return 0
    if ((EUID != 0)); then
        root=(sudo)
        sudo -v || return 1
    fi
    "${root[@]}" apt-get update -qq
    local known=()
    for package in "${wanted[@]}"; do
        if apt-cache show "$package" >/dev/null 2>&1; then known+=("$package"); fi
    done
    "${root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${known[@]}"
}

# Prints those that are missing of the required packages and the given ones. "Suggests" stands for
# all suggested packages.
missing_packages() {
    Rscript - "$@" <<'END'
given <- commandArgs(trailingOnly = TRUE)
fields <- c("Imports", "LinkingTo", intersect(given, "Suggests"))
listed <- unlist(strsplit(read.dcf("DESCRIPTION", fields), ","))
wanted <- c(trimws(sub("[(].*", "", listed)), setdiff(given, fields))
cat(Filter(function(name) !nzchar(system.file(package = name)), unique(wanted)))
END
}

install_packages() {
    if ! command -v Rscript >/dev/null || ! command -v make >/dev/null; then
        apt_install r-base-dev || {
            echo "Install R 4.2 or newer and a C++17 compiler first." >&2
            return 1
        }
    fi
    local missing name names=()
    missing=$(missing_packages "$@")
    # Debian's packages serve only Debian's R.
    if [[ -n $missing && $(R RHOME) == /usr/lib/R ]]; then
        for name in $(tr '[:upper:]' '[:lower:]' <<<"$missing"); do
            names+=("r-cran-$name" "r-bioc-$name")
        done
        apt_install "${names[@]}" || true
        missing=$(missing_packages "$@")
    fi
    [[ -n $missing ]] || return 0
    Rscript - $missing <<'END'
if (getOption("repos")[1] == "@CRAN@") chooseCRANmirror(ind = 1)
wanted <- commandArgs(trailingOnly = TRUE)
cran <- intersect(wanted, rownames(available.packages()))
if (length(cran) > 0) install.packages(cran)
if (length(cran) < length(wanted)) {
    if (!requireNamespace("BiocManager", quietly = TRUE)) install.packages("BiocManager")
    BiocManager::install(setdiff(wanted, cran), update = FALSE)
}
END
    missing=$(missing_packages "$@")
    [[ -z $missing ]] || {
        echo "These packages could not be installed: $missing" >&2
        return 1
    }
}

# Makes the given folder an environment of the given packages from conda-forge, unless it is one.
conda_install() {
    local folder=$1
    shift
    # Written last, so that an interrupted install is made again.
    [[ $(cat "$folder/.complete" 2>/dev/null) != "$*" ]] || return 0
    rm -rf "$folder"
    micromamba create -y -q -p "$folder" --override-channels -c conda-forge "$@"
    echo "$*" >"$folder/.complete"
}

copy_source() {
    rm -rf "$1"
    mkdir -p "$1"
    cp -R DESCRIPTION NAMESPACE LICENSE NEWS.md configure cleanup R src man inst "$1"
}

# Installs vasc into the given library. From a copy, so that no object file is ever stale.
install_vasc() {
    local library=$1 copy=$PWD/out/source
    copy_source "$copy"
    mkdir -p "$library"
    R CMD INSTALL --preclean --library="$library" "$copy"
}
