// OpenBLAS's best speed on a large square product.
#include <Rcpp.h>

#include <chrono>

extern "C" {
void sgemm_(const char*, const char*, const int*, const int*, const int*, const float*,
            const float*, const int*, const float*, const int*, const float*, float*, const int*);
void openblas_set_num_threads(int);
char* openblas_get_corename();
}

// [[Rcpp::export]]
Rcpp::List sgemm_speed(int n, int n_threads) {
    openblas_set_num_threads(n_threads);
    std::vector<float> a(static_cast<size_t>(n) * n, 0.5F), b = a, c = a;
    const float one = 1, zero = 0;
    double best = 0;
    for (int i = 0; i < 10; ++i) {
        const auto start = std::chrono::steady_clock::now();
        sgemm_("N", "N", &n, &n, &n, &one, a.data(), &n, b.data(), &n, &zero, c.data(), &n);
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
        best = std::max(best, 2e-9 * n * n * n / taken.count());
    }
    return Rcpp::List::create(Rcpp::Named("gflops") = best,
                              Rcpp::Named("kernel") = std::string(openblas_get_corename()));
}
