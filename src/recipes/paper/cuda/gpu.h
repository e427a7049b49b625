// The CUDA runtime and cuBLAS, with every resource owned and every status checked.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <functional>
#include <memory>
#include <vector>

namespace vasc::cuda {

// Throws on failure. `task` completes "CUDA failed to ...".
void check(cudaError_t status, const char* task);
void check(cublasStatus_t status, const char* task);

// A failure to release is ignored: it only repeats an error that was already thrown.
struct Release {
    void operator()(cudaStream_t stream) const { cudaStreamDestroy(stream); }
    void operator()(cublasHandle_t handle) const { cublasDestroy(handle); }
    void operator()(cudaGraph_t graph) const { cudaGraphDestroy(graph); }
    void operator()(cudaGraphExec_t graph) const { cudaGraphExecDestroy(graph); }
};
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;
using Graph = Owned<cudaGraphExec_t>;

// A column-major matrix on the device, whose columns are `stride` apart.
struct Panel {
    float* data = nullptr;
    size_t rows = 0, stride = 0;
    __host__ __device__ float& at(size_t row, size_t column) const {
        return data[column * stride + row];
    }
};

struct Factor {
    Panel matrix;
    bool transposed = false;
};

// One stream, and the memory that it works on. Work is queued; wait() completes it.
class Gpu {
  public:
    Gpu();

    // Calls `lay_out` twice: first to add up its requests, which return null, and then, if they
    // fit in the device's free memory, to meet them.
    void allocate(const std::function<void()>& lay_out);
    template <class T>
    T* zeros(size_t n) {
        return static_cast<T*>(request(n * sizeof(T)));
    }
    // Page-locked host memory, which a graph can copy to and from.
    template <class T>
    T* pinned(size_t n) {
        return static_cast<T*>(request_pinned(n * sizeof(T)));
    }

    template <class T>
    void copy(T* to, const T* from, size_t n, cudaMemcpyKind kind) {
        if (n > 0) check(cudaMemcpyAsync(to, from, n * sizeof(T), kind, stream()), "copy");
    }
    void clear(Panel x, size_t columns);
    // out = left right, where `out` has `columns` columns and each sum has `depth` terms.
    void multiply(Factor left, Factor right, Panel out, size_t columns, size_t depth);

    template <class... Arguments>
    void launch(void (*kernel)(Arguments...), size_t blocks, unsigned threads,
                std::decay_t<Arguments>... arguments) {
        void* addresses[] = {&arguments...};
        check(cudaLaunchKernel(kernel, dim3(static_cast<unsigned>(blocks)), dim3(threads),
                               addresses, 0, stream()),
              "launch a kernel");
    }

    // Records what `work` queues, and runs none of it.
    Graph record(const std::function<void()>& work);
    void replay(const Graph& graph);
    void wait();

  private:
    using Memory = std::unique_ptr<void, cudaError_t (*)(void*)>;

    cudaStream_t stream() const { return stream_.get(); }
    void* request(size_t bytes);
    void* request_pinned(size_t bytes);

    Owned<cudaStream_t> stream_;
    std::vector<Memory> memory_;
    Owned<cublasHandle_t> blas_;  // last, so that it goes before its workspace and its stream
    bool counting_ = false;
    size_t needed_ = 0;
};

}  // namespace vasc::cuda
