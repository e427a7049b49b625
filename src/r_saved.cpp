#include "r_saved.h"

#include <cstring>
#include <sstream>

namespace vasc::r {
namespace {

using Rcpp::List;
using Rcpp::Named;

constexpr const char* kDamaged =
    "The saved model or checkpoint is damaged: a part has the wrong size.";

// Calls f(name, field) for each of a struct's saved fields.
template <class Data, class F>
void fields(Data& data, const F& f) {
    std::istringstream names(Data::kSavedNames);
    const auto visit = [&](auto& field) {
        std::string name;
        std::getline(names >> std::ws, name, ',');
        f(name.c_str(), field);
    };
    std::apply([&](auto&... all) { (visit(all), ...); }, data.saved_fields());
}

template <class>
constexpr bool kIsList = false;
template <class Item>
constexpr bool kIsList<std::vector<Item>> = !std::is_arithmetic_v<Item>;

template <class Data>
constexpr bool kIsNumbers = std::is_arithmetic_v<Data> || std::is_same_v<Data, Indices>;

Rcpp::RObject save_floats(const Matrix& x) {
    Rcpp::RawVector bytes(Rcpp::no_init(static_cast<R_xlen_t>(x.n_elem * sizeof(float))));
    if (!x.empty()) std::memcpy(bytes.begin(), x.memptr(), bytes.size());
    return List::create(Named("dim") = Rcpp::IntegerVector::create(x.n_rows, x.n_cols),
                        Named("bytes") = bytes);
}

Matrix load_floats(const List& saved) {
    const Rcpp::IntegerVector dim = saved["dim"];
    const Rcpp::RawVector bytes = saved["bytes"];
    require(dim.size() == 2 && dim[0] >= 0 && dim[1] >= 0 &&
                sizeof(float) * dim[0] * dim[1] == static_cast<size_t>(bytes.size()),
            kDamaged);
    Matrix x(dim[0], dim[1], arma::fill::none);
    if (!x.empty()) std::memcpy(x.memptr(), bytes.begin(), bytes.size());
    return x;
}

// Whole numbers are checked first, since one out of range cannot be cast.
template <class Data>
Data load_numbers(SEXP saved) {
    for (const double x : Rcpp::NumericVector(saved)) {
        require(std::is_floating_point_v<Data> ? std::isfinite(x) : x >= 0 && x <= INT32_MAX,
                kDamaged);
    }
    return Rcpp::as<Data>(saved);
}

}  // namespace

template <class Data>
Rcpp::RObject save(const Data& data) {
    if constexpr (kIsNumbers<Data>) {
        return Rcpp::wrap(data);
    } else if constexpr (std::is_base_of_v<Matrix, Data>) {
        return save_floats(data);
    } else if constexpr (std::is_same_v<Data, Loss>) {
        return Rcpp::NumericVector(data.begin(), data.end());
    } else if constexpr (std::is_same_v<Data, ReadoutData>) {
        if (const auto* counts = std::get_if<Counts>(&data)) {
            return List::create(Named("counts") = save(*counts));
        }
        return List::create(Named("gated") = save(std::get<GatedValues>(data)));
    } else if constexpr (kIsList<Data>) {
        List items(data.size());
        for (R_xlen_t i = 0; i < items.size(); ++i) items[i] = save(data[i]);
        return items;
    } else {
        List parts;
        fields(const_cast<Data&>(data),
               [&](const char* name, const auto& field) { parts.push_back(save(field), name); });
        return parts;
    }
}

template <class Data>
Data load(SEXP saved) {
    if constexpr (kIsNumbers<Data>) {
        return load_numbers<Data>(saved);
    } else if constexpr (std::is_same_v<Data, Matrix>) {
        return load_floats(saved);
    } else if constexpr (std::is_same_v<Data, Vector>) {
        return arma::vectorise(load_floats(saved));
    } else if constexpr (std::is_same_v<Data, Loss>) {
        require(Rf_xlength(saved) == kLossParts, kDamaged);
        return Loss(Rcpp::as<arma::vec>(saved));
    } else if constexpr (std::is_same_v<Data, ReadoutData>) {
        const List kinds(saved);
        if (kinds.containsElementNamed("counts")) return load<Counts>(kinds["counts"]);
        return load<GatedValues>(kinds["gated"]);
    } else if constexpr (kIsList<Data>) {
        const List items(saved);
        Data data(items.size());
        for (R_xlen_t i = 0; i < items.size(); ++i) {
            data[i] = load<typename Data::value_type>(items[i]);
        }
        return data;
    } else {
        const List parts(saved);
        Data data;
        fields(data, [&](const char* name, auto& field) {
            field = load<std::decay_t<decltype(field)>>(parts[name]);
        });
        return data;
    }
}

#define VASC_INSTANTIATE(Type)                \
    template Rcpp::RObject save(const Type&); \
    template Type load(SEXP)
VASC_INSTANTIATE(Model);
VASC_INSTANTIATE(Weights);
VASC_INSTANTIATE(Progress);
VASC_INSTANTIATE(Codes);
VASC_INSTANTIATE(FirstLayer);
VASC_INSTANTIATE(Experts);
VASC_INSTANTIATE(MixtureOptions);
VASC_INSTANTIATE(Matrix);

List wrap_placed(const Placed& cells) {
    return List::create(Named("embedding") = wrap_rows(cells.map),
                        Named("latent") = wrap_rows(cells.latent),
                        Named("codes") = save(cells.codes));
}

Model load_model(SEXP saved) {
    auto model = load<Model>(saved);
    check_shapes(model);
    return model;
}

}  // namespace vasc::r
