// Stands in for the folder cuda/ in a build without it.
#ifndef VASC_CUDA
#include <stdexcept>

#include "recipes/paper/device.h"

namespace vasc::paper {

std::string cuda_problem() {
    return "vasc was installed without its CUDA back end. On Linux with nvcc, install it again "
           "with configure.args = \"--with-cuda\".";
}

std::unique_ptr<Device> make_cuda_device(const Sparse& /*cells*/, const Options& /*options*/,
                                         Weights& /*weights*/) {
    throw std::runtime_error(cuda_problem());
}

}  // namespace vasc::paper
#endif
