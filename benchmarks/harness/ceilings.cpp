#include "benchmarks/harness/ceilings.hpp"

#include <algorithm>

#include "benchmarks/harness/trial.hpp"
#include "kernels/ops/gemm.hpp"

namespace ridgebench {
namespace {

constexpr int64_t kSmallestSize = 128;
constexpr int64_t kLargestSize = 8192;
/// A GEMM that takes this long fills the device, and the next would take eight times as long.
constexpr double kLongEnoughUs = 10'000;

double best_gemm_tflops(Backend& backend, Precision precision) {
  Group alone;
  Problem problem = default_problem(gemm_op());
  problem.precision = precision;
  // Both operands then run along k, the form that Tensor Core kernels are best at.
  problem.set("trans_a", 1);
  double best = 0;
  for (int64_t size = kSmallestSize; size <= kLargestSize; size *= 2) {
    for (const char* column : {"m", "n", "k"}) problem.set(column, size);
    const Record record =
        run_trial(backend, alone, {problem}, {.cache = CacheMode::warm, .min_seconds = 0.05});
    if (!record.sampling) break;
    const double fastest_us = std::ranges::min(record.sampling->samples_us);
    best = std::max(best, static_cast<double>(cost_of(problem).flops) / fastest_us / 1e6);
    if (fastest_us > kLongEnoughUs) break;
  }
  return best;
}

}  // namespace

Peaks measure_ceilings(Backend& backend, std::vector<Precision> precisions) {
  Peaks peaks = backend.measure_peaks();
  precisions.insert(precisions.begin(), Precision::fp32);
  for (const Precision precision : precisions) {
    if (precision == Precision::fp16_no_tc || peaks.tflops.contains(precision)) continue;
    const double gemm = best_gemm_tflops(backend, precision);
    if (gemm == 0) continue;
    // Any narrower type can be computed in FP32, so no ceiling lies below that one.
    const auto fp32 = peaks.tflops.find(Precision::fp32);
    peaks.tflops[precision] = std::max(gemm, fp32 == peaks.tflops.end() ? 0 : fp32->second);
  }
  return peaks;
}

}  // namespace ridgebench
