// Runs whole fits on several thread counts, and the kernel checks on every instruction set.
#include "checks.h"
#include "simd/kernels.h"

int main() {
    using namespace vasc::harness;
    check_fits();
    for (const std::string& target : vasc::simd::available_targets()) {
        std::printf("%s\n", target.c_str());
        vasc::simd::use_target(target);
        arma::arma_rng::set_seed(1);
        for (const size_t n : {1, 3, 4, 7, 16, 33, 67, 131, 300}) {
            check_kernels(n);
            check_likelihoods(n);
            if (n < 100) check_algebra(n);
        }
    }
    std::printf("%d passed, %d failed\n", passed, failed);
    return failed > 0;
}
