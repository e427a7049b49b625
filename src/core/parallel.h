// Threads. Work is cut into items whose bounds never depend on the thread count, and each item
// writes only its own output, so the thread count cannot change a result.
#pragma once

#include <algorithm>
#include <functional>

#include "core/matrix.h"

namespace vasc {

// Runs `body` with up to n_threads - 1 helpers standing by for its parallel loops, so that a loop
// costs well under a microsecond to start. `body` may run on another thread: it must not call R.
void with_threads(size_t n_threads, const std::function<void()>& body);

// Calls task(0), ..., task(n - 1). Serial outside with_threads() and inside another loop.
void parallel_for(size_t n, const std::function<void(size_t)>& task);

inline size_t count_pieces(size_t n, size_t width) { return (n + width - 1) / width; }

inline Range piece(size_t index, size_t width, size_t n) {
    return {index * width, std::min(n, (index + 1) * width)};
}

// Calls task(range) on consecutive runs of `width` that cover [0, n).
template <class Task>
void parallel_ranges(size_t n, size_t width, const Task& task) {
    parallel_for(count_pieces(n, width), [&](size_t i) { task(piece(i, width, n)); });
}

// Calls task(i) for i in [0, n), `width` at a time.
template <class Task>
void parallel_each(size_t n, size_t width, const Task& task) {
    parallel_ranges(n, width, [&](Range range) {
        for (size_t i = range.begin; i < range.end; ++i) task(i);
    });
}

}  // namespace vasc
