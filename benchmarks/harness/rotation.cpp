#include "benchmarks/harness/rotation.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/core/checked.hpp"

namespace ridgebench {

Rotation plan_rotation(CacheMode mode, int64_t bytes, int64_t cache_bytes, int64_t affordable) {
  if (mode == CacheMode::warm) return {};
  const int64_t needed = std::max<int64_t>(divide_up(kCachesToExceed * cache_bytes, bytes), 1);
  if (needed <= std::clamp<int64_t>(affordable, 1, kMostCopies)) return {needed};
  return {std::clamp<int64_t>(affordable, 1, kMostFlushedCopies), true};
}

int64_t launches_in(double seconds, double seconds_per_launch) {
  constexpr double kMostLaunchesPerBatch = 1024;
  return std::lround(
      std::clamp(std::ceil(seconds / seconds_per_launch), 1.0, kMostLaunchesPerBatch));
}

std::vector<Slice> plan_slices(int64_t copies, int64_t launches, bool each_once) {
  if (each_once) launches = std::min(launches, copies);
  const int64_t circle = round_up(launches, copies);
  const int64_t count = std::max<int64_t>(copies / launches, 1);
  std::vector<Slice> slices(count);
  for (int64_t launch = 0; launch < circle; ++launch) {
    slices[launch * count / circle].push_back(launch % copies);
  }
  return slices;
}

}  // namespace ridgebench
