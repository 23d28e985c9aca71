#include "benchmarks/harness/ceilings.hpp"

#include <algorithm>
#include <tuple>

#include "benchmarks/harness/trial.hpp"
#include "kernels/ops/gemm.hpp"

namespace ridgebench {
namespace {

constexpr int64_t kSmallestSize = 128;
constexpr int64_t kLargestSize = 8192;
/// A GEMM that takes this long fills the device, and the next would take eight times as long.
constexpr double kLongEnoughUs = 10'000;

/// Finds the best rate of large GEMMs in one precision.
class GemmSearch {
 public:
  explicit GemmSearch(Backend& backend) : backend_(backend) {}

  /// Returns the time of its fastest batch. Empty unless the GEMM ran and was right.
  std::optional<double> enter(const Problem& problem, bool tunes) {
    Group alone;
    const Record record = run_trial(
        backend_, alone, {problem},
        {.cache = CacheMode::warm, .min_seconds = 0.03, .max_seconds = 0.05, .tunes = tunes});
    if (!record.sampling) return std::nullopt;
    if (record.tuning && record.tuning->sampling) {
      keep_if_best(problem, *record.tuning->sampling, record.tuning->kernel);
    }
    return keep_if_best(problem, *record.sampling, record.kernel);
  }

  [[nodiscard]] const std::optional<Ceiling>& best() const { return best_; }

 private:
  double keep_if_best(const Problem& problem, const Sampling& sampling, const KernelInfo& kernel) {
    const double fastest_us = std::ranges::min(sampling.samples_us);
    const double tflops = static_cast<double>(cost_of(problem).flops) / fastest_us / 1e6;
    if (!best_ || tflops > best_->value) {
      best_ = {Resource::arithmetic, tflops,
               fmt::format("GEMM of {}x{}x{}, {}", problem.get("m"), problem.get("n"),
                           problem.get("k"), kernel.algorithm),
               problem.precision};
    }
    return fastest_us;
  }

  Backend& backend_;
  std::optional<Ceiling> best_;
};

/// No tile of a library divides a power of two evenly over 132 or 108 multiprocessors, so the last
/// wave of a square GEMM leaves some idle. With a column of tiles for each, none is.
std::optional<Problem> with_whole_waves(Problem square, const Device& device) {
  constexpr int64_t kTile = 128;
  const auto multiprocessors = device.properties.find("multiprocessors");
  if (multiprocessors == device.properties.end()) return std::nullopt;
  square.set("n", kTile * std::stoll(multiprocessors->second));
  square.set("m", square.get("m") / 2);
  return square;
}

std::optional<Ceiling> best_gemm(Backend& backend, Precision precision, Survey survey) {
  GemmSearch search(backend);
  Problem problem = default_problem(gemm_op());
  problem.precision = precision;
  // Both operands then run along k, the form that Tensor Core kernels are best at.
  problem.set("trans_a", 1);
  std::optional<Problem> largest;
  for (int64_t size = kSmallestSize; size <= kLargestSize; size *= 2) {
    for (const char* column : {"m", "n", "k"}) problem.set(column, size);
    const std::optional<double> time_us = search.enter(problem, false);
    if (!time_us) break;
    largest = problem;
    if (*time_us > kLongEnoughUs) break;
  }
  // A device that is slow on the smallest size would take very long over these.
  if (survey == Survey::full && largest && largest->get("k") > kSmallestSize) {
    search.enter(*largest, true);
    if (const auto even = with_whole_waves(*largest, backend.device())) search.enter(*even, true);
  }
  return search.best();
}

}  // namespace

Ceilings measure_ceilings(Backend& backend, std::vector<Precision> precisions, Survey survey) {
  Ceilings all = backend.measure_ceilings(survey);
  const auto fp32_tflops = [&] { return peaks_of(all).tflops[Precision::fp32]; };
  if (survey == Survey::full || fp32_tflops() == 0) {
    if (const auto gemm = best_gemm(backend, Precision::fp32, survey)) all.push_back(*gemm);
  }
  std::erase_if(precisions, [](Precision precision) { return !allows_tensor_cores(precision); });
  for (const Precision precision : precisions) {
    const std::optional<Ceiling> gemm = best_gemm(backend, precision, survey);
    if (!gemm) continue;
    all.push_back(*gemm);
    // Any narrower type can be computed in FP32, so no ceiling lies below that one.
    if (const double fp32 = fp32_tflops(); fp32 > gemm->value) {
      all.push_back({Resource::arithmetic, fp32, "that of fp32", precision});
    }
  }
  std::ranges::stable_sort(all, {}, [](const Ceiling& it) {
    return std::tuple(it.resource, it.precision, it.is_latency() ? it.value : -it.value);
  });
  return all;
}

}  // namespace ridgebench
