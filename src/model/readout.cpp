#include "model/readout.h"

#include "core/preprocess.h"
#include "layers/gate_link.h"
#include "layers/likelihoods.h"

namespace vasc {
namespace {

class GatedReadout : public Readout {
  public:
    explicit GatedReadout(GatedValues data) : link_(data.zero_inflation, data.temperature) {}

    float to_expression(float* logits, size_t n, const float* sizes) const override {
        for (size_t i = 0; i < n; ++i) logits[i] = link_.value(logits[i]);
        return sizes[kPeak];
    }

    float to_dropout(float* logits, size_t n, const float* /*sizes*/) const override {
        for (size_t i = 0; i < n; ++i) {
            const float y = 1 / (1 + std::exp(-logits[i]));
            logits[i] = std::exp(-y * y);
        }
        return 1;
    }

  private:
    GateLink link_;
};

class CountReadout : public Readout {
  public:
    CountReadout(Counts data, const Vector& likelihood)
        : data_(std::move(data)), law_(count_law(likelihood, data_.zero_inflation)) {}

    float to_expression(float* logits, size_t n, const float* /*sizes*/) const override {
        Vector values(logits, n, false, true);
        simd::kernels().expected_shares(logits, n, law_);
        values *= data_.depth;
        simd::kernels().log2p1(logits, n);
        return 1 / std::log2(data_.log_base);
    }

    float to_dropout(float* logits, size_t n, const float* sizes) const override {
        simd::kernels().zero_chances(logits, n, sizes[kMolecules], law_);
        const Vector& curve = data_.calibration;
        const auto last = static_cast<int>(curve.n_elem) - 1;
        for (size_t i = 0; i < n; ++i) {
            const float at = logits[i] * static_cast<float>(last);
            const int knot = at > 0 ? std::min(static_cast<int>(at), last - 1) : 0;
            logits[i] =
                curve[knot] + (at - static_cast<float>(knot)) * (curve[knot + 1] - curve[knot]);
        }
        return 1;
    }

  private:
    Counts data_;
    simd::CountLaw law_;
};

}  // namespace

std::unique_ptr<Readout> make_readout(const ReadoutData& data, const Vector& likelihood) {
    if (const auto* counts = std::get_if<Counts>(&data)) {
        return std::make_unique<CountReadout>(*counts, likelihood);
    }
    return std::make_unique<GatedReadout>(std::get<GatedValues>(data));
}

void to_shares(const Counts& data, const Vector& likelihood, Matrix& logits) {
    simd::kernels().expected_shares(logits.memptr(), logits.n_elem,
                                    count_law(likelihood, data.zero_inflation));
}

}  // namespace vasc
