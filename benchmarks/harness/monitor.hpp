#pragma once

#include <set>
#include <string>
#include <vector>

#include "benchmarks/harness/case_memory.hpp"
#include "benchmarks/harness/shared_clock.hpp"

namespace ridgebench {

/// Follows the sensors of a case's devices from sample to sample.
class Monitor {
 public:
  Monitor(const CaseMemory& memory, const SharedClock& clock);

  /// Call it while a batch runs. It does nothing if the last reading is still fresh.
  void read();
  /// The latest reading stands for the sample that has just been taken.
  void close_sample();
  /// Every process must call it. Empty if the devices tell nothing.
  std::optional<Conditions> conclude();

 private:
  /// What throttled any process's devices then counts for all.
  void share_throttling();

  const CaseMemory& memory_;
  SharedClock clock_;
  double next_reading_ = 0;
  std::vector<DeviceState> readings_;
  bool is_throttled_ = false;
  std::vector<bool> throttled_;  ///< For each sample.
  std::set<std::string> reasons_;
};

}  // namespace ridgebench
