#include "tools/analysis/above_peak.hpp"

#include "kernels/ops/conv.hpp"

namespace ridgebench {
namespace {

/// A timing table has only the algorithm's name to go by.
bool transforms(const KernelInfo& kernel) {
  const std::string name = lower_case(kernel.algorithm);
  return kernel.numerics.transform != Transform::none ||
         name.find("winograd") != std::string::npos || name.find("fft") != std::string::npos;
}

bool skips_input(const Problem& problem) {
  if (problem.op != &conv_op() || problem.pass == Pass::backward_data) return false;
  return problem.get("stride_h") > problem.get("r") || problem.get("stride_w") > problem.get("s") ||
         problem.get("stride_d") > problem.get("t");
}

}  // namespace

std::string cause_above_peak(const Run& run, const Record& record, const Limit& limit) {
  if (limit.bound == Bound::compute && transforms(record.kernel)) {
    return "Winograd and FFT algorithms do fewer FLOPs than the direct one, which is counted";
  }
  if (limit.bound == Bound::memory && run.settings && run.settings->cache == CacheMode::warm) {
    return "with --cache warm, data comes from the cache and not from memory";
  }
  if (limit.bound == Bound::memory && skips_input(record.of.problem)) {
    return "the stride skips part of the input, all of which is counted";
  }
  if (limit.bound == Bound::network) {
    return "perhaps the switch reduces, which moves fewer bytes than bus bandwidth counts";
  }
  if (limit.origin == Origin::measured) {
    return "the peak is only a short measurement, which this case beat";
  }
  if (limit.bound == Bound::compute && record.of.problem.op == &conv_op() &&
      record.kernel.algorithm.empty()) {
    return "no algorithm is recorded; Winograd or FFT would explain it";
  }
  return "unexplained";
}

}  // namespace ridgebench
