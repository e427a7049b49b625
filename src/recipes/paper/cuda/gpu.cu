#include "recipes/paper/cuda/gpu.h"

#include <stdexcept>

#include "recipes/paper/cuda/engine.h"

namespace vasc::cuda {
namespace {

constexpr size_t kMebibyte = size_t{1} << 20U;
constexpr size_t kWorkspace = 32 * kMebibyte;
constexpr size_t kHeadroom = 256 * kMebibyte;  // for graphs, kernels loaded later and rounding

__global__ void probe() {}

[[noreturn]] void fail(const char* task, const char* reason) {
    throw std::runtime_error(std::string("CUDA failed to ") + task + ": " + reason + ".");
}

[[noreturn]] void refuse_size(size_t needed, size_t available) {
    throw std::runtime_error("The fit needs " + std::to_string(needed / kMebibyte + 1) +
                             " MiB on the GPU, which has " + std::to_string(available / kMebibyte) +
                             " MiB free. Lower max_cells or batch_size in vascControl(), choose "
                             "genes with subset_row, or use device = \"cpu\".");
}

}  // namespace

void check(cudaError_t status, const char* task) {
    if (status != cudaSuccess) fail(task, cudaGetErrorString(status));
}

void check(cublasStatus_t status, const char* task) {
    if (status != CUBLAS_STATUS_SUCCESS) fail(task, cublasGetStatusString(status));
}

std::string problem() {
    int count = 0;
    cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaSuccess && count == 0) status = cudaErrorNoDevice;
    cudaFuncAttributes attributes;
    if (status == cudaSuccess) status = cudaFuncGetAttributes(&attributes, probe);
    if (status == cudaSuccess) return "";
    const std::string found =
        std::string("no usable CUDA device was found (") + cudaGetErrorString(status) + "). ";
    switch (status) {
        case cudaErrorInsufficientDriver:
        case cudaErrorStubLibrary:
            return found + "The NVIDIA driver is missing, or too old for CUDA " +
                   std::to_string(CUDART_VERSION / 1000) + ".";
        case cudaErrorNoKernelImageForDevice:
        case cudaErrorInvalidDeviceFunction:
        case cudaErrorUnsupportedPtxVersion:
            return found + "Install vasc again on this machine with VASC_CUDA_ARCH=native.";
        case cudaErrorInitializationError:
            return found + "Forked workers cannot use CUDA; socket workers can.";
        default:
            return found + "Check nvidia-smi and CUDA_VISIBLE_DEVICES.";
    }
}

Gpu::Gpu() {
    cudaStream_t created = nullptr;
    check(cudaStreamCreateWithFlags(&created, cudaStreamNonBlocking), "create a stream");
    stream_.reset(created);
    cublasHandle_t blas = nullptr;
    check(cublasCreate(&blas), "start cuBLAS");
    blas_.reset(blas);
    check(cublasSetStream(blas, stream()), "set cuBLAS's stream");
    check(cublasSetMathMode(blas, CUBLAS_DEFAULT_MATH), "choose float32 over TF32");
    check(cublasSetAtomicsMode(blas, CUBLAS_ATOMICS_NOT_ALLOWED), "forbid atomics");
    // With its own workspace, cuBLAS repeats exactly and allocates nothing inside a graph. This
    // must follow cublasSetStream(), which resets the workspace.
    check(cublasSetWorkspace(blas, request(kWorkspace), kWorkspace), "set cuBLAS's workspace");
}

void Gpu::allocate(const std::function<void()>& lay_out) {
    needed_ = kHeadroom;
    counting_ = true;
    lay_out();
    counting_ = false;
    size_t available = 0, total = 0;
    check(cudaMemGetInfo(&available, &total), "measure free memory");
    if (needed_ > available) refuse_size(needed_, available);
    lay_out();
}

void* Gpu::request(size_t bytes) {
    needed_ += bytes;
    if (counting_ || bytes == 0) return nullptr;
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes), "allocate GPU memory");
    memory_.push_back(Memory(memory, cudaFree));
    check(cudaMemsetAsync(memory, 0, bytes, stream()), "zero new memory");
    return memory;
}

void* Gpu::request_pinned(size_t bytes) {
    void* memory = nullptr;
    check(cudaMallocHost(&memory, bytes), "allocate page-locked memory");
    memory_.push_back(Memory(memory, cudaFreeHost));
    return memory;
}

void Gpu::clear(Panel x, size_t columns) {
    check(cudaMemsetAsync(x.data, 0, x.stride * columns * sizeof(float), stream()), "clear");
}

void Gpu::multiply(Factor left, Factor right, Panel out, size_t columns, size_t depth) {
    const auto operation = [](const Factor& x) { return x.transposed ? CUBLAS_OP_T : CUBLAS_OP_N; };
    const auto narrow = [](size_t n) { return static_cast<int>(n); };
    const float one = 1, zero = 0;  // a graph keeps their values, not their addresses
    check(cublasSgemm(blas_.get(), operation(left), operation(right), narrow(out.rows),
                      narrow(columns), narrow(depth), &one, left.matrix.data,
                      narrow(left.matrix.stride), right.matrix.data, narrow(right.matrix.stride),
                      &zero, out.data, narrow(out.stride)),
          "multiply");
}

Graph Gpu::record(const std::function<void()>& work) {
    check(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeThreadLocal), "begin a graph");
    // The capture must end even if the work throws, or this thread could free no memory.
    std::exception_ptr error;
    try {
        work();
    } catch (...) {
        error = std::current_exception();
    }
    cudaGraph_t captured = nullptr;
    const cudaError_t status = cudaStreamEndCapture(stream(), &captured);
    const Owned<cudaGraph_t> owner(captured);
    if (error) std::rethrow_exception(error);
    check(status, "end a graph");
    cudaGraphExec_t graph = nullptr;
    check(cudaGraphInstantiateWithFlags(&graph, captured, 0), "instantiate a graph");
    return Graph(graph);
}

void Gpu::replay(const Graph& graph) {
    check(cudaGraphLaunch(graph.get(), stream()), "launch a graph");
}

void Gpu::wait() { check(cudaStreamSynchronize(stream()), "finish its work"); }

}  // namespace vasc::cuda
