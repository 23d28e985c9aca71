#include "benchmarks/harness/energy.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "benchmarks/harness/agreement.hpp"

namespace ridgebench {
namespace {

/// A GPU's counter moves about ten times a second.
constexpr double kEnergySeconds = 2;
/// Long beside the pause between two stretches, and short beside a step of the counter.
constexpr double kStretchSeconds = 0.02;
constexpr int kFewestStretches = 4;

/// Counts from one step of a device's counter to another, so that no part of a step is lost.
class Meter {
 public:
  struct Mark {
    double joules = 0;
    double calls = 0;
    double seconds = 0;
  };

  void read(const Mark& now) {
    if (readings_++ > 0 && now.joules == last_.joules) return;
    last_ = now;
    if (readings_ > 1 && steps_++ == 0) first_ = now;
  }

  [[nodiscard]] Energy energy() const {
    const double joules = last_.joules - first_.joules;
    if (steps_ < 2 || joules <= 0) throw Unsupported("the energy counter did not move");
    return {joules / (last_.calls - first_.calls), joules / (last_.seconds - first_.seconds)};
  }

 private:
  Mark first_, last_;
  int64_t readings_ = 0;
  int64_t steps_ = 0;
};

double joules_of(Backend& backend, int rank) {
  const std::optional<double> joules = backend.read_energy(rank);
  if (!joules) throw Unsupported("the device has no energy counter that this user can read");
  return *joules;
}

}  // namespace

Energy measure_energy(BoundCase& bound, Budget& budget, double time_us) {
  const CaseMemory& memory = bound.memory();
  Group& group = memory.group();
  const double seconds_per_launch = time_us / 1e6;
  together(group, [&] {
    for (const int rank : memory.ranks()) joules_of(memory.backend(), rank);
  });
  if (!bound.can_repeat()) throw Unsupported("the earlier passes must run between its launches");
  if (!budget.has_room_for(std::max(kEnergySeconds, kFewestStretches * seconds_per_launch))) {
    throw Unsupported("it would not end within the timeout");
  }

  std::vector<SliceBatch> batches;
  for (Slice& slice :
       plan_slices(memory.copies(), launches_in(kStretchSeconds, seconds_per_launch), false)) {
    batches.push_back({std::move(slice)});
  }
  // Several batches must take turns, or the cache would hold what one of them reads.
  const double batch_seconds =
      seconds_per_launch * static_cast<double>(batches.front().slice.size());
  const int rounds =
      batches.size() > 1 ? 1 : static_cast<int>(std::ceil(kStretchSeconds / batch_seconds));
  // Each is recorded at its first use, and the device is idle meanwhile.
  for (SliceBatch& it : batches) bound.record(it);

  std::map<int, Meter> meters;
  double calls = 0;
  const SharedClock clock = budget.whole_case.restarted();
  for (size_t stretch = 0; stretch < kFewestStretches || clock.seconds() < kEnergySeconds;
       ++stretch) {
    SliceBatch& it = batches[stretch % batches.size()];
    budget.kernel_seconds += bound.time_unbroken(it, rounds, [&] {
      for (const int rank : memory.ranks()) {
        meters[rank].read({joules_of(memory.backend(), rank), calls, clock.own_seconds()});
      }
    });
    calls += rounds * static_cast<double>(it.slice.size());
  }

  Energy own;
  together(group, [&] {
    for (const auto& [rank, meter] : meters) {
      own.joules_per_call += meter.energy().joules_per_call;
      own.watts += meter.energy().watts;
    }
  });
  return {sum_over(group, own.joules_per_call), sum_over(group, own.watts)};
}

}  // namespace ridgebench
