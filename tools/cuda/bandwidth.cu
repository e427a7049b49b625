// The ceiling that a step's memory traffic is measured against.
#include <chrono>

#include "recipes/paper/cuda/gpu.h"

namespace vasc::harness {

double copy_bandwidth() {
    constexpr size_t kBytes = size_t{1} << 29U;  // far more than any cache holds
    constexpr int kCopies = 50;
    cuda::Gpu device;
    char *from = nullptr, *to = nullptr;
    device.allocate([&] {
        from = device.zeros<char>(kBytes);
        to = device.zeros<char>(kBytes);
    });
    const auto time_copies = [&] {
        const auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < kCopies; ++i) device.copy(to, from, kBytes, cudaMemcpyDeviceToDevice);
        device.wait();
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    time_copies();  // a warm-up
    return 2.0 * kBytes * kCopies / time_copies();
}

}  // namespace vasc::harness
