#include "model/model.h"

#include <numeric>

#include "core/parallel.h"
#include "layers/dense_stack.h"

namespace vasc {

Matrix corrected_scores(const Model& model, const Prepared& cells, const Design& design) {
    Matrix scores = apply(model.first, cells.x);
    correct(model.corrections, size_of(cells.sizes, kMolecules), design, scores);
    return scores;
}

Matrix weighed(const Model& model, const Matrix& scores) {
    return scores.each_col() % arma::stddev(model.reference, 1, 1);
}

Matrix deflated(const Model& model, const Matrix& scores) {
    return scores.each_col() % (1 - model.inflation);
}

Matrix encode(const Model& model, const Matrix& scores) {
    return run_stack(model.network.encoder, scores, kLinearOutput).head_rows(model.n_latent);
}

Placed place(const Model& model, Matrix scores, Matrix sizes) {
    Placed out{std::move(scores), {{}, std::move(sizes)}, {}, {}};
    out.latent = out.codes.points = encode(model, out.scores);
    if (!model.space.empty()) {
        out.latent = apply(model.space, decode_hidden(model, out.codes.points), out.scores);
    }
    out.map = place_on_map(model.atlas, out.latent);
    return out;
}

Matrix decode_hidden(const Model& model, const Matrix& points, const Design& design) {
    Matrix input(model.n_latent + model.design.size(), points.n_cols, arma::fill::none);
    for (size_t j = 0; j < points.n_cols; ++j) {
        model.design.write(design, j,
                           std::copy_n(points.colptr(j), model.n_latent, input.colptr(j)));
    }
    return run_stack(model.network.decoder, input, model.network.output.weight.n_rows);
}

Matrix decode_hidden(const Model& model, const Matrix& points) {
    return decode_hidden(model, points, model.design.neutral(points.n_cols));
}

void decode(const Model& model, const Codes& codes, const Design& design,
            const std::vector<int>& rows, Decoded what, double* out) {
    constexpr size_t kCellsPerTask = 48;
    if (rows.empty()) return;
    Indices genes(rows.size());
    std::transform(rows.begin(), rows.end(), genes.begin(),
                   [](int row) { return std::max(row, 0); });
    const Layer& output = model.network.output;
    const Affine chosen{columns_of(output.weight, genes).t(),
                        output.bias(arma::conv_to<arma::uvec>::from(genes))};
    const auto readout = make_readout(model.readout, model.network.likelihood);
    const auto read = what == Decoded::kDropout ? &Readout::to_dropout : &Readout::to_expression;
    // A gene that no training cell had is never expressed, and always reads zero.
    const double silent = what == Decoded::kDropout ? 1 : 0;
    parallel_ranges(codes.points.n_cols, kCellsPerTask, [&](Range range) {
        Indices cells(range.size());
        std::iota(cells.begin(), cells.end(), range.begin);
        Matrix values = apply(
            chosen, decode_hidden(model, columns_of(codes.points, cells), design.of_cells(cells)));
        for (size_t j = 0; j < cells.size(); ++j) {
            float* own = values.colptr(j);
            const double factor = (*readout.*read)(own, rows.size(), codes.sizes.colptr(cells[j]));
            double* column = out + cells[j] * rows.size();
            for (size_t i = 0; i < rows.size(); ++i)
                column[i] = rows[i] < 0 ? silent : factor * own[i];
        }
    });
}

}  // namespace vasc
