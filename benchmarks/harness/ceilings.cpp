#include "benchmarks/harness/ceilings.hpp"

#include <algorithm>
#include <map>

#include "benchmarks/harness/trial.hpp"
#include "kernels/ops/gemm.hpp"

namespace ridgebench {
namespace {

constexpr int64_t kSmallestSize = 128;
constexpr int64_t kLargestSize = 8192;
/// A GEMM that takes this long fills the device, and the next would take eight times as long.
constexpr double kLongEnoughUs = 10'000;

/// The best method for each resource, in the order in which they are shown.
class Podium {
 public:
  void enter(const Ceiling& ceiling) {
    Ceiling& best = best_.try_emplace({ceiling.resource, ceiling.precision}, ceiling).first->second;
    if (ceiling.is_latency() ? ceiling.value < best.value : ceiling.value > best.value) {
      best = ceiling;
    }
  }

  [[nodiscard]] const Ceiling* arithmetic(Precision precision) const {
    const auto found = best_.find({Resource::arithmetic, precision});
    return found == best_.end() ? nullptr : &found->second;
  }

  [[nodiscard]] Ceilings winners() const {
    Ceilings all;
    all.reserve(best_.size());
    for (const auto& [what, ceiling] : best_) all.push_back(ceiling);
    return all;
  }

 private:
  std::map<std::pair<Resource, Precision>, Ceiling> best_;
};

/// Enters the fastest batch, and returns its time. Empty unless the GEMM ran and was right.
std::optional<double> enter_gemm(Podium& podium, Backend& backend, const Problem& problem,
                                 bool tunes) {
  Group alone;
  const Record record = run_trial(
      backend, alone, {problem},
      {.cache = CacheMode::warm, .min_seconds = 0.03, .max_seconds = 0.05, .tunes = tunes});
  if (!record.sampling) return std::nullopt;
  double fastest_us = std::ranges::min(record.sampling->samples_us);
  std::string algorithm = record.kernel.algorithm;
  if (record.tuning && record.tuning->sampling) {
    fastest_us = std::ranges::min(record.tuning->sampling->samples_us);
    algorithm = record.tuning->kernel.algorithm;
  }
  podium.enter({Resource::arithmetic,
                static_cast<double>(cost_of(problem).flops) / fastest_us / 1e6,
                fmt::format("GEMM of {}x{}x{}: {}", problem.get("m"), problem.get("n"),
                            problem.get("k"), algorithm),
                problem.precision});
  return fastest_us;
}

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

void enter_gemms(Podium& podium, Backend& backend, Precision precision, Survey survey) {
  Problem problem = default_problem(gemm_op());
  problem.precision = precision;
  // Both operands then run along k, the form that Tensor Core kernels are best at.
  problem.set("trans_a", 1);
  std::optional<Problem> largest;
  for (int64_t size = kSmallestSize; size <= kLargestSize; size *= 2) {
    for (const char* column : {"m", "n", "k"}) problem.set(column, size);
    const std::optional<double> time_us = enter_gemm(podium, backend, problem, false);
    if (!time_us) break;
    largest = problem;
    if (*time_us > kLongEnoughUs) break;
  }
  // A device that is slow on the smallest size has no use for a larger one.
  if (survey != Survey::full || !largest || largest->get("k") == kSmallestSize) return;
  enter_gemm(podium, backend, *largest, true);
  if (const auto even = with_whole_waves(*largest, backend.device())) {
    enter_gemm(podium, backend, *even, true);
  }
}

}  // namespace

Ceilings measure_ceilings(Backend& backend, std::vector<Precision> precisions, Survey survey) {
  Podium podium;
  for (const Ceiling& ceiling : backend.measure_ceilings(survey)) podium.enter(ceiling);
  std::erase(precisions, Precision::fp16_no_tc);
  std::erase(precisions, Precision::fp32);
  if (survey == Survey::full || podium.arithmetic(Precision::fp32) == nullptr) {
    enter_gemms(podium, backend, Precision::fp32, survey);
  }
  for (const Precision precision : precisions) {
    enter_gemms(podium, backend, precision, survey);
    // Any narrower type can be computed in FP32, so no ceiling lies below that one.
    const Ceiling* fp32 = podium.arithmetic(Precision::fp32);
    if (fp32 != nullptr && podium.arithmetic(precision) != nullptr) {
      podium.enter({Resource::arithmetic, fp32->value, "that of fp32", precision});
    }
  }
  return podium.winners();
}

}  // namespace ridgebench
