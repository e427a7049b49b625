// One training step on the device: its buffers, and the order of its kernels.
#include "recipes/paper/cuda/engine.h"

#include <map>
#include <numeric>
#include <stdexcept>

#include "recipes/paper/cuda/kernels.h"

namespace vasc::cuda {
namespace {

constexpr size_t kMostUpdateBlocks = 2048;

size_t count_blocks(size_t n, size_t width) { return (n + width - 1) / width; }

// Whole lines of 128 bytes suit both cuBLAS and the optimiser. The padding stays zero.
size_t padded(size_t n) { return count_blocks(n, kWarp) * kWarp; }

struct DeviceLayer {
    size_t weight, bias;  // where they start among all weights
    Panel in, out;
    Panel in_delta, delta;  // the loss's gradients in those
    bool rectify;
    bool transposed;  // stored inputs x outputs

    // The layer's matrix within all weights, or within all gradients.
    Panel matrix(float* all) const {
        const size_t rows = transposed ? in.rows : out.rows;
        return {all + weight, rows, rows};
    }
};

class GraphEngine final : public Engine {
  public:
    GraphEngine(const HostCells& cells, const paper::Options& options,
                const std::vector<HostLayer>& host)
        : options_(options),
          capacity_(options.most_cells(cells.start.size() - 1)),
          head_(options.encoder.size()) {
        gpu_.allocate([&] {
            lay_out_layers(host);
            lay_out_step(cells);
        });
        host_values_ = gpu_.pinned<StepValues>(1);
        host_chosen_ = gpu_.pinned<uint32_t>(capacity_);
        host_losses_ = gpu_.pinned<double>(n_losses_);
        gpu_.copy(cells_.start, cells.start.data(), cells.start.size(), cudaMemcpyHostToDevice);
        gpu_.copy(cells_.gene, cells.gene, cells.start.back(), cudaMemcpyHostToDevice);
        gpu_.copy(cells_.value, cells.value, cells.start.back(), cudaMemcpyHostToDevice);
        transfer(host, true);
    }

    StepLoss step(const StepValues& values, const std::vector<uint32_t>& cells) override {
        const size_t n = cells.size();
        if (n == 0 || n > capacity_) throw std::logic_error("The minibatch has the wrong size.");
        *host_values_ = values;
        std::copy(cells.begin(), cells.end(), host_chosen_);
        Graph& graph = graphs_[n];
        if (!graph) graph = record_step(n);
        gpu_.replay(graph);
        gpu_.wait();
        const auto sum = [&](size_t begin, size_t end) {
            return std::accumulate(host_losses_ + begin, host_losses_ + end, 0.0);
        };
        return {sum(0, first_kl_), sum(first_kl_, first_l1_), sum(first_l1_, n_losses_)};
    }

    void fetch(const std::vector<HostLayer>& host) override { transfer(host, false); }

  private:
    Panel panel(size_t rows) {
        return {gpu_.zeros<float>(padded(rows) * capacity_), rows, padded(rows)};
    }

    void lay_out_layers(const std::vector<HostLayer>& host) {
        layers_.clear();
        size_t size = 0;
        for (size_t i = 0; i < host.size(); ++i) {
            const size_t width = host[i].bias.size, inputs = host[i].weight.size / width;
            // Genes and latent points are written by a kernel, not by the layer before.
            const bool chained = i != 0 && i != head_ + 1, last = i + 1 == host.size();
            DeviceLayer layer{};
            layer.weight = size;
            layer.bias = size + padded(host[i].weight.size);
            size = layer.bias + padded(width);
            layer.in = chained ? layers_.back().out : panel(inputs);
            if (i > 0) layer.in_delta = chained ? layers_.back().delta : panel(inputs);
            layer.out = panel(width);
            layer.delta = last ? layer.out : panel(width);
            layer.rectify = i != 0 && i != head_ && !last;
            layer.transposed = last;
            layers_.push_back(layer);
        }
        weights_ = {gpu_.zeros<float>(size), gpu_.zeros<float>(options_.adam ? size : 0),
                    gpu_.zeros<float>(size), size};
        gradient_ = gpu_.zeros<float>(size);
    }

    void lay_out_step(const HostCells& cells) {
        cells_ = {gpu_.zeros<size_t>(cells.start.size()), gpu_.zeros<uint32_t>(cells.start.back()),
                  gpu_.zeros<float>(cells.start.back())};
        target_ = panel(layers_.back().out.rows);
        values_ = gpu_.zeros<StepValues>(1);
        chosen_ = gpu_.zeros<uint32_t>(capacity_);
        first_kl_ = count_blocks(target_.rows, kWarp);
        first_l1_ = first_kl_ + count_blocks(layers_[head_].out.rows, kWarp);
        n_losses_ =
            first_l1_ + std::min(kMostUpdateBlocks, count_blocks(weights_.size / 4, kThreads));
        losses_ = gpu_.zeros<double>(n_losses_);
    }

    void transfer(const std::vector<HostLayer>& host, bool to_device) {
        const auto move = [&](const simd::Weights& run, size_t offset) {
            for (const auto part :
                 {&simd::Weights::value, &simd::Weights::mean, &simd::Weights::square}) {
                if (!(weights_.*part)) continue;
                float* there = weights_.*part + offset;
                if (to_device) {
                    gpu_.copy(there, run.*part, run.size, cudaMemcpyHostToDevice);
                } else {
                    gpu_.copy(run.*part, there, run.size, cudaMemcpyDeviceToHost);
                }
            }
        };
        for (size_t i = 0; i < layers_.size(); ++i) {
            move(host[i].weight, layers_[i].weight);
            move(host[i].bias, layers_[i].bias);
        }
        gpu_.wait();
    }

    Graph record_step(size_t n) {
        // A rehearsal, which changes no weight, lets cuBLAS load its kernels outside the capture.
        run_forward(n);
        run_backward(n);
        gpu_.wait();
        return gpu_.record([&] {
            run_forward(n);
            run_backward(n);
            gpu_.launch(update, n_losses_ - first_l1_, kThreads, weights_, gradient_,
                        layers_[0].bias, options_.l1, values_, losses_ + first_l1_);
            gpu_.copy(host_losses_, losses_, n_losses_, cudaMemcpyDeviceToHost);
        });
    }

    Noise noise() const { return {options_.seed, values_}; }

    Sample sample() const { return {layers_[head_].out, layers_[head_ + 1].in, noise()}; }

    template <class Entry>
    void apply(const Entry& entry, size_t rows, size_t n) {
        gpu_.launch(forward<Entry>, count_blocks(rows * n, kThreads), kThreads, entry, rows, n);
    }

    template <class Entry>
    void apply_back(const Entry& entry, const DeviceLayer& layer, size_t n, double* losses) {
        gpu_.launch(backward<Entry>, count_blocks(layer.out.rows, kWarp), kThreads, entry,
                    layer.out.rows, n, gradient_ + layer.bias, losses);
    }

    // As far as the logits, without their bias.
    void run_forward(size_t n) {
        gpu_.copy(values_, host_values_, 1, cudaMemcpyHostToDevice);
        gpu_.copy(chosen_, host_chosen_, n, cudaMemcpyHostToDevice);
        gpu_.clear(target_, n);
        gpu_.clear(layers_[0].in, n);
        gpu_.launch(expand, n, kThreads, cells_, chosen_, options_.dropout, noise(), target_,
                    layers_[0].in);
        for (size_t i = 0; i < layers_.size(); ++i) {
            const DeviceLayer& layer = layers_[i];
            gpu_.multiply({layer.matrix(weights_.value), layer.transposed}, {layer.in}, layer.out,
                          n, layer.in.rows);
            if (i + 1 == layers_.size()) break;
            apply(Activate{layer.out, weights_.value + layer.bias, layer.rectify}, layer.out.rows,
                  n);
            if (i == head_) apply(sample(), options_.n_latent, n);
        }
    }

    void run_backward(size_t n) {
        const float share = 1 / static_cast<float>(n);
        for (size_t i = layers_.size(); i-- > 0;) {
            const DeviceLayer& layer = layers_[i];
            if (i + 1 == layers_.size()) {
                apply_back(GatedLoss{layer.out, target_, weights_.value + layer.bias,
                                     options_.zero_inflation, share, noise()},
                           layer, n, losses_);
            } else if (i == head_) {
                apply_back(SampleBack{sample(), layers_[i + 1].in_delta, layer.delta,
                                      options_.kl_weight * share},
                           layer, n, losses_ + first_kl_);
            } else {
                apply_back(ActivateBack{layer.out, layer.delta, layer.rectify}, layer, n, nullptr);
            }
            const Panel left = layer.transposed ? layer.in : layer.delta;
            const Panel right = layer.transposed ? layer.delta : layer.in;
            gpu_.multiply({left}, {right, true}, layer.matrix(gradient_), right.rows, n);
            if (i == 0) break;
            gpu_.multiply({layer.matrix(weights_.value), !layer.transposed}, {layer.delta},
                          layer.in_delta, n, layer.out.rows);
        }
    }

    const paper::Options options_;
    const size_t capacity_;  // cells in the largest minibatch
    const size_t head_;      // the encoder's last layer
    Gpu gpu_;                // owns all that the pointers below point to
    std::vector<DeviceLayer> layers_;
    simd::Weights weights_{};
    float* gradient_ = nullptr;
    Cells cells_{};
    Panel target_;
    StepValues *values_ = nullptr, *host_values_ = nullptr;
    uint32_t *chosen_ = nullptr, *host_chosen_ = nullptr;
    // One for each block of the gate, then of the KL term, then of the optimiser.
    double *losses_ = nullptr, *host_losses_ = nullptr;
    size_t first_kl_ = 0, first_l1_ = 0, n_losses_ = 0;
    std::map<size_t, Graph> graphs_;  // by the minibatch's size: full, and an epoch's last
};

}  // namespace

std::unique_ptr<Engine> make_engine(const HostCells& cells, const paper::Options& options,
                                    const std::vector<HostLayer>& layers) {
    return std::make_unique<GraphEngine>(cells, options, layers);
}

}  // namespace vasc::cuda
