#include "r_convert.h"

#include <cstring>

namespace vasc::r {
namespace {

using Rcpp::List;
using Rcpp::Named;

void require(bool ok, const char* message) {
    if (!ok) throw std::invalid_argument(message);
}

List wrap_layer(const Layer& layer) {
    return List::create(Named("weight") = wrap(layer.weight), Named("bias") = wrap(layer.bias));
}

Vector as_vector(const List& packed) { return arma::vectorise(as_matrix(packed)); }

Layer as_layer(const List& packed) {
    return {as_matrix(packed["weight"]), as_vector(packed["bias"])};
}

BatchShift as_shift(const List& packed) {
    return {as_matrix(packed["landmarks"]), as_matrix(packed["shifts"]), packed["width"]};
}

template <class Item>
List wrap_each(const std::vector<Item>& items, List (*wrap_one)(const Item&)) {
    List out(items.size());
    for (R_xlen_t i = 0; i < out.size(); ++i) out[i] = wrap_one(items[i]);
    return out;
}

template <class Item>
std::vector<Item> unwrap_each(const List& packed, Item (*unwrap)(const List&)) {
    std::vector<Item> items;
    items.reserve(packed.size());
    for (R_xlen_t i = 0; i < packed.size(); ++i) items.push_back(unwrap(packed[i]));
    return items;
}

constexpr const char* kBrokenMatrix =
    "The sparse matrix is damaged: its slots do not fit together. Run methods::validObject(x).";

void add_cells(const List& block, size_t n_rows, std::vector<RawCell>& out) {
    const Rcpp::S4 x = block["x"];
    SEXP starts = x.slot("p"), rows = x.slot("i"), values = x.slot("x");
    require(TYPEOF(starts) == INTSXP && TYPEOF(rows) == INTSXP && TYPEOF(values) == REALSXP &&
                Rf_xlength(starts) > 0 && Rf_xlength(rows) == Rf_xlength(values),
            kBrokenMatrix);
    const Rcpp::IntegerVector cells = block["cells"];
    for (const int cell : cells) {
        require(cell >= 1 && cell < Rf_xlength(starts), kBrokenMatrix);
        const int begin = INTEGER(starts)[cell - 1], end = INTEGER(starts)[cell];
        require(begin >= 0 && begin <= end && end <= Rf_xlength(rows), kBrokenMatrix);
        const int* row = INTEGER(rows) + begin;
        const auto size = static_cast<size_t>(end - begin);
        require(std::adjacent_find(row, row + size, std::greater_equal<>()) == row + size &&
                    (size == 0 || (row[0] >= 0 && static_cast<size_t>(row[size - 1]) < n_rows)),
                kBrokenMatrix);
        out.push_back({row, REAL(values) + begin, size});
    }
}

}  // namespace

List wrap(const Matrix& x) {
    Rcpp::RawVector bytes(Rcpp::no_init(static_cast<R_xlen_t>(x.n_elem * sizeof(float))));
    if (!x.empty()) std::memcpy(bytes.begin(), x.memptr(), bytes.size());
    return List::create(Named("dim") = Rcpp::IntegerVector::create(x.n_rows, x.n_cols),
                        Named("bytes") = bytes);
}

Matrix as_matrix(const List& packed) {
    const Rcpp::IntegerVector dim = packed["dim"];
    const Rcpp::RawVector bytes = packed["bytes"];
    require(dim.size() == 2 && dim[0] >= 0 && dim[1] >= 0 &&
                sizeof(float) * dim[0] * dim[1] == static_cast<size_t>(bytes.size()),
            "The model is damaged: its weights have the wrong length.");
    Matrix x(dim[0], dim[1], arma::fill::none);
    if (!x.empty()) std::memcpy(x.memptr(), bytes.begin(), bytes.size());
    return x;
}

Rcpp::NumericMatrix wrap_rows(const Matrix& x) {
    // Armadillo forms a null reference when it transposes an empty matrix.
    if (x.empty()) return Rcpp::wrap(arma::mat(x.n_cols, x.n_rows));
    return Rcpp::wrap(arma::conv_to<arma::mat>::from(x.t()));
}

Matrix from_rows(const Rcpp::NumericMatrix& x) {
    return arma::conv_to<Matrix>::from(Rcpp::as<arma::mat>(x).t());
}

Indices as_indices(const Rcpp::IntegerVector& x, size_t n) {
    Indices out;
    for (const int i : x) {
        require(i >= 1 && static_cast<size_t>(i) <= n, "An index is out of range.");
        out.push_back(i - 1);
    }
    return out;
}

List wrap(const Network& network) {
    return List::create(Named("encoder") = wrap_each(network.encoder, wrap_layer),
                        Named("decoder") = wrap_each(network.decoder, wrap_layer),
                        Named("output") = wrap_layer(network.output));
}

Network as_network(const List& packed) {
    return {unwrap_each(packed["encoder"], as_layer), unwrap_each(packed["decoder"], as_layer),
            as_layer(packed["output"])};
}

List wrap(const Components& components) {
    return List::create(Named("axes") = wrap(components.axes),
                        Named("centre") = wrap(components.centre));
}

Components as_components(const List& packed) {
    return {as_matrix(packed["axes"]), as_vector(packed["centre"])};
}

List wrap(const BatchShift& shift) {
    return List::create(Named("landmarks") = wrap(shift.landmarks),
                        Named("shifts") = wrap(shift.shifts), Named("width") = shift.width);
}

List wrap(const Model& model) {
    return List::create(
        Named("network") = wrap(model.network), Named("components") = wrap(model.components),
        Named("shifts") = wrap_each<BatchShift>(model.shifts, wrap),
        Named("n_latent") = static_cast<int>(model.n_latent),
        Named("latent_scale") = model.latent_scale, Named("zero_inflation") = model.zero_inflation,
        Named("temperature") = model.temperature);
}

Model as_model(const List& packed) {
    Model model{as_network(packed["network"]),
                as_components(packed["components"]),
                unwrap_each(packed["shifts"], as_shift),
                packed["n_latent"],
                packed["latent_scale"],
                packed["zero_inflation"],
                packed["temperature"]};
    check_shapes(model);
    return model;
}

Rcpp::NumericMatrix wrap(const std::vector<Loss>& history) {
    arma::mat rows(history.size(), kLossParts);
    for (size_t i = 0; i < history.size(); ++i) rows.row(i) = history[i].t();
    return Rcpp::wrap(rows);
}

List wrap(const Weights& weights, const Progress& progress) {
    // R would collect all its garbage for each large layer, which is most of the wait after Ctrl-C.
    // One request for the whole size, never touched, makes it grow its heap once.
    size_t values = 0;
    for (const Network* network : {&weights.value, &weights.square, &weights.mean}) {
        for (const Layer* layer : network->layers()) values += layer->weight.n_elem;
    }
    Rf_allocVector(RAWSXP, static_cast<R_xlen_t>(values * sizeof(float)));
    return List::create(Named("value") = wrap(weights.value),
                        Named("square") = wrap(weights.square), Named("mean") = wrap(weights.mean),
                        Named("step") = progress.step, Named("history") = wrap(progress.history),
                        Named("sum") = arma::vec(progress.sum), Named("cells") = progress.cells);
}

void restore(const List& packed, Weights& weights, Progress& progress) {
    constexpr const char* kMisfit = "The checkpoint is damaged: it does not fit this network.";
    for (const auto& [name, network] : {std::pair{"value", &weights.value},
                                        {"square", &weights.square},
                                        {"mean", &weights.mean}}) {
        Network saved = as_network(packed[name]);
        require(same_shape(saved, *network), kMisfit);
        *network = std::move(saved);
    }
    const arma::mat history = packed["history"];
    const arma::vec sum = packed["sum"];
    require(history.n_cols == kLossParts && sum.n_elem == kLossParts, kMisfit);
    progress = {packed["step"], {}, sum, packed["cells"]};
    for (size_t i = 0; i < history.n_rows; ++i) progress.history.emplace_back(history.row(i).t());
}

Options as_options(const List& settings) {
    const auto is = [&](const char* name, const char* value) {
        return Rcpp::as<std::string>(settings[name]) == value;
    };
    Options o;
    o.seed = static_cast<uint32_t>(Rcpp::as<int>(settings["seed"]));
    o.n_latent = settings["ncomponents"];
    o.n_pcs = settings["n_pcs"];
    o.encoder = Rcpp::as<std::vector<size_t>>(settings["encoder"]);
    o.decoder = Rcpp::as<std::vector<size_t>>(settings["decoder"]);
    o.learn_variance = is("variance", "learned");
    o.latent_scale = settings["latent_scale"];
    o.dropout = settings["dropout"];
    o.zero_inflation = settings["zero_inflation"];
    o.clip_output = settings["clip_output"];
    o.anneal = is("temperature", "annealed");
    o.l1 = settings["l1"];
    o.kl_weight = settings["kl_weight"];
    o.sampled_genes = settings["sampled_genes"];
    o.decoded_cells = settings["decoded_cells"];
    o.n_neighbours = settings["n_neighbours"];
    o.neighbour_weight = settings["neighbour_weight"];
    o.detail_weight = settings["detail_weight"];
    o.distance_weight = settings["distance_weight"];
    o.anchor_weight = settings["anchor_weight"];
    o.adam = is("optimiser", "adam");
    o.learning_rate = settings["learning_rate"];
    o.batch_size = settings["batch_size"];
    o.epoch_steps = settings["epoch_steps"];
    o.min_epochs = settings["min_epochs"];
    o.max_epochs = settings["max_epochs"];
    o.check_every = settings["check_every"];
    o.min_improvement = settings["min_improvement"];
    return o;
}

std::vector<RawCell> as_cells(const List& blocks, size_t n_rows) {
    std::vector<RawCell> cells;
    for (R_xlen_t i = 0; i < blocks.size(); ++i) add_cells(blocks[i], n_rows, cells);
    return cells;
}

Input as_input(const List& blocks, const List& reading) {
    Input input{{},
                Rcpp::as<std::vector<int>>(reading["role"]),
                reading["n_genes"],
                reading["logged"],
                reading["depth"]};
    for (const int role : input.role) {
        require(role >= kUnknown && role < static_cast<int64_t>(input.n_genes),
                "The model is damaged: its genes do not fit its layers.");
    }
    input.cells = as_cells(blocks, input.role.size());
    return input;
}

Indices as_batch(const Rcpp::IntegerVector& x, size_t n, bool required) {
    require(static_cast<size_t>(x.size()) == n || (x.size() == 0 && !required),
            "There must be one batch for each cell.");
    return as_indices(x, std::numeric_limits<int>::max());
}

}  // namespace vasc::r
