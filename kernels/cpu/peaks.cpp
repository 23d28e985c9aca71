#include "kernels/cpu/peaks.hpp"

#include <omp.h>

#include <algorithm>
#include <chrono>

// Highway compiles this file once for each instruction set.
// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/peaks.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <hwy/cache_control.h>
#include <hwy/nanobenchmark.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace ridgebench::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;

/// Each of `sums` is a chain of its own. Returns the FLOPs done.
template <class... Vectors>
HWY_INLINE double run_chains(int64_t rounds, float seed, Vectors... sums) {
  const Floats lanes;
  const auto factor = hn::Set(lanes, seed);
  const auto addend = hn::Set(lanes, seed * seed);
  for (int64_t round = 0; round < rounds; ++round) ((sums = hn::MulAdd(factor, addend, sums)), ...);
  auto total = hn::Zero(lanes);
  ((total = hn::Add(total, sums)), ...);
  hwy::PreventElision(hn::ReduceSum(lanes, total));
  return 2.0 * static_cast<double>(rounds * hn::Lanes(lanes) * sizeof...(sums));
}

/// Twelve chains hide the latency of two FMA units, and fit in sixteen registers.
double multiply_add(int64_t rounds) {
  const auto seed = static_cast<float>(hwy::Unpredictable1()) / 1024;
  const auto from = [](float start) HWY_ATTR { return hn::Set(Floats(), start); };
  return run_chains(rounds, seed, from(1), from(2), from(3), from(4), from(5), from(6), from(7),
                    from(8), from(9), from(10), from(11), from(12));
}

/// Walks four parts at once: one stream keeps too few requests in flight. Returns the bytes read.
double read(const float* data, size_t count) {
  const Floats lanes;
  const size_t part = count / 4;
  auto low = hn::Zero(lanes);
  auto high = hn::Zero(lanes);
  for (size_t i = 0; i < part; i += hn::Lanes(lanes)) {
    low = hn::Or(low, hn::Or(hn::Load(lanes, data + i), hn::Load(lanes, data + part + i)));
    high = hn::Or(
        high, hn::Or(hn::Load(lanes, data + 2 * part + i), hn::Load(lanes, data + 3 * part + i)));
  }
  hwy::PreventElision(hn::ReduceSum(lanes, hn::Or(low, high)));
  return static_cast<double>(count * sizeof(float));
}

/// Copies the first half to the second. Returns the bytes read and written.
double copy(float* data, size_t count, bool past_the_cache) {
  const Floats lanes;
  const size_t half = count / 2;
  for (size_t i = 0; i < half; i += hn::Lanes(lanes)) {
    if (past_the_cache) {
      hn::Stream(hn::Load(lanes, data + i), lanes, data + half + i);
    } else {
      hn::Store(hn::Load(lanes, data + i), lanes, data + half + i);
    }
  }
  hwy::FlushStream();
  return static_cast<double>(count * sizeof(float));
}

}  // namespace
}  // namespace ridgebench::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ridgebench::cpu {
namespace {

HWY_EXPORT(multiply_add);
HWY_EXPORT(read);
HWY_EXPORT(copy);

/// The most per second of what `work` returns, summed over the threads.
template <class Work>
double best_rate(int tries, Work work) {
  double best = 0;
  for (int attempt = 0; attempt < tries; ++attempt) {
    double amount = 0;
    const auto start = std::chrono::steady_clock::now();
#pragma omp parallel reduction(+ : amount)
    amount += work(omp_get_thread_num(), omp_get_num_threads());
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    best = std::max(best, amount / elapsed.count());
  }
  return best;
}

}  // namespace

double measure_fma_tflops() {
  constexpr int64_t kRounds = int64_t{1} << 21U;
  return best_rate(64, [](int, int) { return HWY_DYNAMIC_DISPATCH(multiply_add)(kRounds); }) / 1e12;
}

double measure_memory_gb_per_s(std::span<float> buffer) {
  constexpr size_t kGrain = 1024;
  const auto rate = [&](auto kernel) {
    return best_rate(6, [&](int thread, int threads) {
      const size_t share = buffer.size() / threads / kGrain * kGrain;
      return kernel(&buffer[thread * share], share);
    });
  };
  return std::max({
             rate(
                 [](float* data, size_t count) { return HWY_DYNAMIC_DISPATCH(read)(data, count); }),
             rate([](float* data, size_t count) {
               return HWY_DYNAMIC_DISPATCH(copy)(data, count, true);
             }),
             rate([](float* data, size_t count) {
               return HWY_DYNAMIC_DISPATCH(copy)(data, count, false);
             }),
         }) /
         1e9;
}

}  // namespace ridgebench::cpu
#endif
