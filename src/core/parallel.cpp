#include "core/parallel.h"

#include <unistd.h>

#include <atomic>
#include <exception>
#include <thread>

#include "simd/kernels.h"

#ifndef VASC_WITHOUT_R
#include "core/rcpp_parallel.h"
#endif

namespace vasc {
namespace {

// The first thread to join leads, and the others take items as it offers them. The leader never
// waits for a helper to arrive, so the pool may supply fewer threads than were asked for.
class Team {
  public:
    explicit Team(const std::function<void()>& body) : body_(body) {}

    void join() {
        const simd::FlushDenormals flush;
        if (led_.exchange(true)) return work_until([&] { return finished_.load(); });
        led_team = this;
        guard(body_);
        led_team = nullptr;
        finished_ = true;
    }

    void share(size_t n, const std::function<void(size_t)>& task) {
        led_team = nullptr;
        task_ = &task;
        size_ = n;
        unfinished_.store(n, std::memory_order_relaxed);
        unclaimed_.store(n, std::memory_order_release);
        work_until([&] { return unfinished_.load(std::memory_order_acquire) == 0; });
        led_team = this;
        rethrow();
    }

    void rethrow() const {
        if (error_) std::rethrow_exception(error_);
    }

    static inline thread_local Team* led_team = nullptr;

  private:
    template <class Done>
    void work_until(const Done& done) {
        constexpr size_t kSpinsBeforeYield = 256;
        for (size_t idle = 0; !done();) {
            size_t left = unclaimed_.load(std::memory_order_relaxed);
            if (left > 0 && unclaimed_.compare_exchange_weak(left, left - 1)) {
                guard([&] { (*task_)(size_ - left); });
                unfinished_.fetch_sub(1, std::memory_order_release);
                idle = 0;
            } else if (++idle < kSpinsBeforeYield) {
                simd::relax();
            } else {
                std::this_thread::yield();
            }
        }
    }

    template <class Work>
    void guard(const Work& work) {
        try {
            work();
        } catch (...) {
            if (!failed_.exchange(true)) error_ = std::current_exception();
        }
    }

    const std::function<void()>& body_;
    const std::function<void(size_t)>* task_ = nullptr;
    size_t size_ = 0;
    std::atomic<size_t> unclaimed_{0}, unfinished_{0};
    std::atomic<bool> led_{false}, finished_{false}, failed_{false};
    std::exception_ptr error_;
};

#ifdef VASC_WITHOUT_R
void launch(Team& team, size_t n_threads) {
    std::vector<std::thread> threads(n_threads);
    for (std::thread& thread : threads) thread = std::thread([&] { team.join(); });
    for (std::thread& thread : threads) thread.join();
}
#else
void launch(Team& team, size_t n_threads) {
    struct Member : RcppParallel::Worker {
        explicit Member(Team& joined) : team(joined) {}
        void operator()(size_t /*begin*/, size_t /*end*/) override { team.join(); }
        Team& team;
    } member(team);
    // More threads than processors would only make TBB print a warning.
    n_threads = std::min<size_t>(n_threads, std::max(2U, std::thread::hardware_concurrency()));
    RcppParallel::parallelFor(0, n_threads, member, 1, static_cast<int>(n_threads));
}
#endif

// TBB's pool does not survive a fork.
const auto kLoadingProcess = getpid();

}  // namespace

void with_threads(size_t n_threads, const std::function<void()>& body) {
    Team team(body);
    if (n_threads > 1 && getpid() == kLoadingProcess) {
        launch(team, n_threads);
    } else {
        team.join();
    }
    team.rethrow();
}

void parallel_for(size_t n, const std::function<void(size_t)>& task) {
    if (Team::led_team && n > 1) return Team::led_team->share(n, task);
    for (size_t i = 0; i < n; ++i) task(i);
}

}  // namespace vasc
