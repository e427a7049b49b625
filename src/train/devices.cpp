#include "train/devices.h"

#include <stdexcept>

#include "train/cpu_backend.h"

#ifdef VASC_CUDA
#include "cuda/cuda_backend.h"
#endif

namespace vasc {

std::string cuda_problem() {
#ifdef VASC_CUDA
    return cuda::problem();
#else
    return "vasc was installed without its CUDA back end. On Linux with nvcc, install it again "
           "with configure.args = \"--with-cuda\".";
#endif
}

std::unique_ptr<Backend> make_backend(bool on_cuda, const TrainingSet& set, const Options& options,
                                      Weights& weights) {
    if (!on_cuda) return make_cpu_backend(set, options, weights);
#ifdef VASC_CUDA
    return cuda::make_backend(set, options, weights);
#else
    throw std::runtime_error(cuda_problem());
#endif
}

}  // namespace vasc
