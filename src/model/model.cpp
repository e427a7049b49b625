#include "model/model.h"

#include <stdexcept>

#include "core/parallel.h"
#include "layers/dense_stack.h"
#include "layers/gate_link.h"
#include "linalg/small_algebra.h"

namespace vasc {
namespace {

Matrix through(const Layer& layer, const Matrix& x, bool rectify) {
    Matrix out(layer.weight.n_rows, x.n_cols, arma::fill::none);
    parallel_ranges(x.n_cols, 96,
                    [&](Range r) { apply_layer(layer, read(x, r), write(out, r), rectify); });
    return out;
}

bool chain_fits(const std::vector<Layer>& layers, size_t n_inputs) {
    for (const Layer& layer : layers) {
        if (layer.weight.empty() || layer.weight.n_cols != n_inputs) return false;
        n_inputs = layer.weight.n_rows;
        if (layer.bias.n_elem != n_inputs) return false;
    }
    return true;
}

bool shapes_fit(const Model& model) {
    const Network& net = model.network;
    if (net.encoder.size() < 2 || net.decoder.empty() || model.n_latent == 0) return false;
    const size_t n_pcs = model.components.centre.n_elem, wide = net.decoder.front().weight.n_cols;
    const auto shift_fits = [&](const BatchShift& s) {
        return arma::size(s.landmarks) == arma::size(s.shifts) &&
               (s.landmarks.empty() || s.landmarks.n_rows == n_pcs);
    };
    const Matrix& axes = model.components.axes;
    return chain_fits(net.encoder, model.solved_input() ? n_pcs : model.n_genes()) &&
           (axes.empty() || (axes.n_rows >= n_pcs && axes.n_cols == model.n_genes())) &&
           net.encoder.back().weight.n_rows >= model.n_latent && wide >= model.n_latent &&
           chain_fits(net.decoder, wide) &&
           net.output.weight.n_rows == net.decoder.back().weight.n_rows &&
           net.output.bias.n_elem == model.n_genes() &&
           std::all_of(model.shifts.begin(), model.shifts.end(), shift_fits);
}

}  // namespace

void check_shapes(const Model& model) {
    if (!shapes_fit(model)) throw std::invalid_argument("The model is damaged: its layers differ.");
}

Matrix gene_layer(const Model& model, const Sparse& x) {
    const Layer& layer = model.network.encoder.front();
    Matrix out = times(layer.weight, x);
    out.each_col() += layer.bias;
    return out;
}

Matrix first_layer(const Model& model, const Prepared& cells, const Indices& batch) {
    if (!model.solved_input()) return gene_layer(model, cells.x);
    Matrix scores = project(model.components, cells);
    apply_shifts(model.shifts, batch, scores);
    return scores;
}

Matrix encode(const Model& model, Matrix x) {
    const std::vector<Layer>& layers = model.network.encoder;
    for (size_t i = model.solved_input() ? 0 : 1; i < layers.size(); ++i) {
        x = through(layers[i], x, i + 1 < layers.size());
    }
    return model.latent_scale * x.head_rows(model.n_latent);
}

Matrix decode_hidden(const Model& model, const Matrix& points, const Indices& batch) {
    const size_t k = model.n_latent, n_batches = model.n_batches();
    Matrix x(k + n_batches, points.n_cols, arma::fill::zeros);
    x.head_rows(k) = points / model.latent_scale;
    for (size_t j = 0; j < x.n_cols && n_batches > 0; ++j) {
        if (batch[j] < n_batches) {
            x.at(k + batch[j], j) = 1;
        } else {
            x.col(j).tail(n_batches).fill(1 / static_cast<float>(n_batches));
        }
    }
    for (const Layer& layer : model.network.decoder) x = through(layer, x, true);
    return x;
}

Matrix decode(const Model& model, const Matrix& points, const Indices& batch, const Indices& genes,
              Decoded what) {
    if (genes.empty()) return Matrix(0, points.n_cols);
    const auto chosen = arma::conv_to<arma::uvec>::from(genes);
    const Layer& output = model.network.output;
    Matrix out = through({output.weight.cols(chosen).t(), output.bias(chosen)},
                         decode_hidden(model, points, batch), false);
    const GateLink link(model.zero_inflation, model.temperature);
    parallel_each(out.n_elem, 1U << 16U, [&](size_t i) {
        if (what == Decoded::kValue) {
            out[i] = link.value(out[i]);
        } else {
            const float y = 1 / (1 + std::exp(-out[i]));
            out[i] = std::exp(-y * y);
        }
    });
    return out;
}

void orient(Model& model, const Matrix& scores) {
    const size_t k = model.n_latent;
    Matrix map = encode(model, scores) / model.latent_scale;
    const Vector centre = arma::mean(map, 1);
    map.each_col() -= centre;
    const Eigen spread = eigen_symmetric(arma::conv_to<arma::mat>::from(times_t(map, map)));
    Matrix turn = arma::conv_to<Matrix>::from(spread.vectors);
    const Matrix follows = times_t(scores, map) * turn;
    for (size_t d = 0; d < k; ++d) {
        if (follows.at(arma::abs(follows.col(d)).eval().index_max(), d) < 0) turn.col(d) *= -1;
    }
    Layer& head = model.network.encoder.back();
    head.weight.head_rows(k) = turn.t() * head.weight.head_rows(k);
    head.bias.head(k) = turn.t() * (head.bias.head(k) - centre);
    Layer& entry = model.network.decoder.front();
    entry.bias += entry.weight.head_cols(k) * centre;
    entry.weight.head_cols(k) = entry.weight.head_cols(k) * turn;
}

}  // namespace vasc
