#pragma once

#include <optional>
#include <string>
#include <vector>

#include "benchmarks/harness/bound_case.hpp"
#include "benchmarks/harness/monitor.hpp"
#include "benchmarks/harness/shared_clock.hpp"

namespace ridgebench {

/// What all phases of one case share.
struct Budget {
  const Settings& settings;
  SharedClock whole_case;
  double kernel_seconds = 0;  ///< Spent so far in warm-up and timed batches.

  /// Whether that much more work leaves time for the last check before the timeout.
  [[nodiscard]] bool has_room_for(double seconds) const;
};

/// Blocks until it is this process's turn to take a sample, or returns false for no more.
using AwaitTurn = std::function<bool()>;

/// Decides how long a kernel is launched, and in what batches. Its first launch is verified
/// already.
class Sampler {
 public:
  /// Times a pilot launch.
  Sampler(BoundCase& bound, Budget& budget);

  /// Warms up, and samples until the median is sure or the budget is spent.
  Sampling sample();
  /// Takes a sample in each turn. Another process has the device in between.
  Sampling take_turns(const AwaitTurn& await_turn);
  /// A rough time in microseconds, from a few batches; from the pilot if that is far above
  /// `rival_us`.
  double glance(double rival_us);
  /// The host's microseconds in one call. Empty where a call does the work itself.
  std::optional<double> time_enqueue();

  /// The timed batch furthest from the first copy, which has been checked already.
  SliceBatch& furthest();
  /// The median of the samples as this process saw them, in microseconds.
  [[nodiscard]] double own_time_us() const;
  /// Why the batches are not launched in the best way, if so.
  [[nodiscard]] const std::string& note() const { return note_; }

 private:
  SliceBatch& last() { return batches_[turn_]; }
  double time_per_launch(SliceBatch& it, const BoundCase::Meanwhile& meanwhile = {});
  double time_next_batch(const BoundCase::Meanwhile& meanwhile = {});
  void keep(double seconds_per_launch, Sampling& sampling, Monitor& monitor);
  void warm_up(const SharedClock& since_start);
  [[nodiscard]] bool wants_more(const std::vector<double>& samples, const SharedClock& since_start,
                                const SharedClock& since_warm);

  BoundCase& bound_;
  Budget& budget_;
  double pilot_seconds_ = 0;
  std::vector<SliceBatch> batches_;
  size_t turn_ = 0;
  size_t next_look_ = 0;  ///< The number of samples at which the interval is next computed.
  std::vector<double> own_seconds_;  ///< Per launch, for each sample.
  std::string note_;
};

}  // namespace ridgebench
