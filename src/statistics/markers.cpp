#include "statistics/markers.h"

#include <cstring>
#include <fstream>
#include <queue>
#include <tuple>

#include "core/parallel.h"

namespace vasc {
namespace {

struct BundledCell {
    std::vector<Bundle> bundles;
    Indices genes;
};

// A counting sort, on the numbers that a hash table gives the cell's distinct values.
BundledCell bundle(const RawCell& cell, double divisor, uint32_t group) {
    constexpr uint32_t kEmpty = UINT32_MAX;
    constexpr uint64_t kGolden = 0x9E3779B97F4A7C15;
    unsigned bits = 1;
    while ((size_t{1} << bits) < 2 * cell.size) ++bits;
    Indices table(size_t{1} << bits, kEmpty), home(cell.size);
    BundledCell out{{}, Indices(cell.size)};
    for (size_t i = 0; i < cell.size; ++i) {
        uint64_t key = 0;
        std::memcpy(&key, cell.value + i, sizeof key);
        size_t slot = key * kGolden >> (64 - bits);
        while (table[slot] != kEmpty && out.bundles[table[slot]].value != cell.value[i]) {
            slot = (slot + 1) & (table.size() - 1);
        }
        if (table[slot] == kEmpty) {
            table[slot] = static_cast<uint32_t>(out.bundles.size());
            out.bundles.push_back({cell.value[i], group, 0, nullptr});
        }
        home[i] = table[slot];
        ++out.bundles[home[i]].size;
    }
    std::vector<uint32_t*> next;
    uint32_t* start = out.genes.data();
    for (Bundle& b : out.bundles) {
        // A division, so that equal shares of different totals tie exactly.
        b.value /= divisor;
        b.genes = start;
        next.push_back(start);
        start += b.size;
    }
    for (size_t i = 0; i < cell.size; ++i) *next[home[i]]++ = cell.row[i];
    return out;
}

void sort_by_value(std::vector<Bundle>& bundles) {
    std::sort(bundles.begin(), bundles.end(),
              [](const Bundle& a, const Bundle& b) { return a.value < b.value; });
}

void check_file(const std::ios& file) {
    if (!file) {
        throw std::runtime_error(
            "A temporary file failed. Start R with TMPDIR set to a folder on a larger disk.");
    }
}

// A file holds each bundle up to its pointer, and then its genes.
constexpr auto kHeader = static_cast<std::streamsize>(offsetof(Bundle, genes));

std::streamsize gene_bytes(const Bundle& b) {
    return static_cast<std::streamsize>(b.size * sizeof(uint32_t));
}

class BundleReader {
  public:
    explicit BundleReader(const MarkerTally::Filed& filed)
        : file_(filed.path, std::ios::binary), left_(filed.n_bundles) {
        file_.seekg(filed.start);
    }

    bool advance() {
        if (left_ == 0) return false;
        --left_;
        check_file(file_.read(reinterpret_cast<char*>(&bundle_), kHeader));
        genes_.resize(bundle_.size);
        check_file(file_.read(reinterpret_cast<char*>(genes_.data()), gene_bytes(bundle_)));
        bundle_.genes = genes_.data();
        return true;
    }

    const Bundle& bundle() const { return bundle_; }

  private:
    std::ifstream file_;
    size_t left_;
    Bundle bundle_{};
    Indices genes_;
};

// Takes one batch's bundles in rising order of value, for a band of genes.
class Sweep {
  public:
    // `sizes` counts the batch's cells in each group.
    Sweep(const MarkerDesign& design, const arma::vec& sizes, Range band)
        : band_(band),
          log_base_(design.log_base),
          sizes_(sizes),
          present_(arma::find(sizes)),
          column_(arma::cumsum(sizes > 0) - 1),
          genes_(band.size()),
          slots_(band.size() * present_.n_elem) {}

    void take(const Bundle& b) {
        if (b.value != value_) close_ties();
        value_ = b.value;
        Slot* slots = slots_.data() + column_[b.group] * genes_.size();
        const uint32_t *at = b.genes, *end = at + b.size;
        if (band_.begin > 0) at = std::lower_bound(at, end, band_.begin);
        if (open_.size() < n_open_ + b.size) open_.resize(n_open_ + b.size);
        Open* open = open_.data() + n_open_;
        for (; at != end && *at < band_.end; ++at) {
            const size_t gene = *at - band_.begin;
            // Without a branch, which ties would make hard to foresee.
            *open = {slots + gene, &genes_[gene]};
            open += static_cast<int>(slots[gene].tied++ == 0);
            ++genes_[gene].seen;
        }
        n_open_ = open - open_.data();
    }

    void merge(const std::vector<MarkerTally::Filed>& filed) {
        std::vector<BundleReader> readers(filed.begin(), filed.end());
        const auto later = [](const BundleReader* a, const BundleReader* b) {
            return a->bundle().value > b->bundle().value;
        };
        std::priority_queue<BundleReader*, std::vector<BundleReader*>, decltype(later)> queue(
            later);
        for (BundleReader& reader : readers) {
            if (reader.advance()) queue.push(&reader);
        }
        while (!queue.empty()) {
            BundleReader* lowest = queue.top();
            queue.pop();
            take(lowest->bundle());
            if (lowest->advance()) queue.push(lowest);
        }
    }

    // The group's rank sum, less what its cells win among themselves, is its wins over the others.
    void add_to(MarkerSums& sums) {
        close_ties();
        const double n = arma::accu(sizes_);
        std::vector<double> totals(genes_.size());
        const Slot* slot = slots_.data();
        for (size_t column = 0; column < present_.n_elem; ++column) {
            for (double& total : totals) total += slot++->sum;
        }
        slot = slots_.data();
        for (const size_t group : present_) {
            const double size = sizes_[group];
            for (size_t row = band_.begin; row < band_.end; ++row, ++slot) {
                const size_t gene = row - band_.begin;
                const double zeros = n - genes_[gene].seen;
                const double ranks = slot->ranks + zeros * (size + slot->detected) / 2;
                sums.wins.at(row, group) += ranks - size * size / 2;
                sums.own.at(row, group) += (n - size) * slot->sum;
                sums.other.at(row, group) += size * (totals[gene] - slot->sum);
                sums.detected.at(row, group) += slot->detected;
            }
        }
    }

  private:
    struct Gene {
        uint32_t below = 0, seen = 0;  // values under the current one, and up to it
    };
    // A gene in a group. A rank counts the non-zero values below, and half of those that tie.
    struct Slot {
        double ranks = 0, sum = 0;
        uint32_t detected = 0, tied = 0;
    };
    struct Open {
        Slot* slot;
        Gene* gene;
    };

    void close_ties() {
        const double value = log_base_ > 0 ? std::expm1(value_ * std::log(log_base_)) : value_;
        for (size_t i = 0; i < n_open_; ++i) {
            const auto [slot, gene] = open_[i];
            slot->ranks += 0.5 * slot->tied * (gene->below + gene->seen);
            slot->sum += slot->tied * value;
            slot->detected += std::exchange(slot->tied, 0);
        }
        for (size_t i = 0; i < n_open_; ++i) open_[i].gene->below = open_[i].gene->seen;
        n_open_ = 0;
    }

    Range band_;
    double log_base_, value_ = 0;
    arma::vec sizes_;
    arma::uvec present_, column_;
    std::vector<Gene> genes_;
    std::vector<Slot> slots_;
    std::vector<Open> open_;  // the first `n_open_` have the current value
    size_t n_open_ = 0;
};

}  // namespace

MarkerTally::MarkerTally(MarkerDesign design) : design_(std::move(design)) {
    batches_.resize(*std::max_element(design_.batch.begin(), design_.batch.end()) + 1);
    sizes_.zeros(design_.n_groups + 1, batches_.size());
    for (size_t j = 0; j < design_.group.size(); ++j) {
        ++sizes_(design_.group[j], design_.batch[j]);
        ++batches_[design_.batch[j]].cells_left;
    }
    sizes_.shed_row(design_.n_groups);
    for (arma::mat* sum : {&sums_.wins, &sums_.own, &sums_.other, &sums_.detected}) {
        sum->zeros(design_.n_genes, design_.n_groups);
    }
}

void MarkerTally::add(const std::vector<RawCell>& cells, const arma::vec& divisors) {
    std::vector<BundledCell> bundled(cells.size());
    parallel_each(cells.size(), 32, [&](size_t j) {
        const uint32_t group = design_.group[n_added_ + j];
        if (group < design_.n_groups) bundled[j] = bundle(cells[j], divisors[j], group);
    });
    for (BundledCell& cell : bundled) {
        const size_t own = design_.batch[n_added_++];
        Batch& batch = batches_[own];
        const size_t bytes =
            cell.bundles.size() * sizeof(Bundle) + cell.genes.size() * sizeof(uint32_t);
        std::copy_if(cell.bundles.begin(), cell.bundles.end(), std::back_inserter(batch.bundles),
                     [](const Bundle& b) { return b.value > 0; });
        batch.genes.push_back(std::move(cell.genes));
        batch.bytes += bytes;
        bytes_ += bytes;
        if (--batch.cells_left == 0) finish(own);
        if (bytes_ > design_.budget) file_away({0, batches_.size()});
    }
}

void MarkerTally::file_away(Range batches) {
    parallel_for(batches.size(),
                 [&](size_t i) { sort_by_value(batches_[batches.begin + i].bundles); });
    const std::string path = design_.prefix + std::to_string(n_files_++);
    std::ofstream file(path, std::ios::binary);
    for (size_t i = batches.begin; i < batches.end; ++i) {
        Batch& batch = batches_[i];
        if (batch.bundles.empty()) continue;
        batch.filed.push_back({path, file.tellp(), batch.bundles.size()});
        for (const Bundle& b : batch.bundles) {
            file.write(reinterpret_cast<const char*>(&b), kHeader);
            file.write(reinterpret_cast<const char*>(b.genes), gene_bytes(b));
        }
        release(batch);
    }
    check_file(file.flush());
}

void MarkerTally::finish(size_t batch) {
    Batch& own = batches_[batch];
    if (!own.filed.empty()) file_away({batch, batch + 1});
    sort_by_value(own.bundles);
    parallel_ranges(n_genes(), count_pieces(n_genes(), design_.n_bands), [&](Range band) {
        Sweep sweep(design_, sizes_.col(batch), band);
        for (const Bundle& b : own.bundles) sweep.take(b);
        sweep.merge(own.filed);
        sweep.add_to(sums_);
    });
    release(own);
}

Markers MarkerTally::markers(double pseudo_count) const {
    const arma::vec cells = arma::sum(sizes_, 1), detected = arma::sum(sums_.detected, 1);
    const arma::vec pairs = arma::sum(sizes_ % (arma::sum(sizes_).eval() - sizes_.each_row()), 1);
    const double total = arma::accu(sums_.own) / std::max(1.0, arma::accu(pairs));
    const double least = total > 0 ? pseudo_count * total : 1;
    const arma::SizeMat size = arma::size(sums_.own);
    Markers out{IndexMatrix(size), arma::mat(size), arma::mat(size), arma::mat(size),
                arma::mat(size)};
    parallel_for(design_.n_groups, [&](size_t g) {
        // A group without pairs has been compared with nothing.
        const double n = std::max(1.0, pairs[g]);
        std::vector<std::tuple<double, double, uint32_t>> order(n_genes());
        for (uint32_t i = 0; i < n_genes(); ++i) {
            const double ratio = (sums_.own(i, g) / n + least) / (sums_.other(i, g) / n + least);
            order[i] = {-sums_.wins(i, g), -ratio, i};
        }
        std::sort(order.begin(), order.end());
        for (size_t place = 0; place < order.size(); ++place) {
            const auto [wins, ratio, i] = order[place];
            out.gene.at(place, g) = i;
            out.auroc.at(place, g) = -wins / n;
            out.log2_fold_change.at(place, g) = std::log2(-ratio);
            out.detected.at(place, g) = sums_.detected(i, g) / cells[g];
            out.detected_others.at(place, g) = detected[i] - sums_.detected(i, g);
        }
        out.detected_others.col(g) /= arma::accu(cells) - cells[g];
    });
    return out;
}

void MarkerTally::release(Batch& batch) {
    bytes_ -= batch.bytes;
    batch = {batch.cells_left, 0, {}, {}, std::move(batch.filed)};
}

}  // namespace vasc
