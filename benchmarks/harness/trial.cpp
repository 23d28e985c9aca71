#include "benchmarks/harness/trial.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "benchmarks/harness/agreement.hpp"
#include "benchmarks/harness/bound_case.hpp"

namespace ridgebench {
namespace {

/// Long enough that an event's half microsecond and a graph's start do not show.
constexpr double kBatchSeconds = 2e-3;
constexpr double kMostLaunchesPerBatch = 1024;
/// Warm-up goes in rounds, until two in a row agree. Both lengths are shares of the sampling time.
constexpr double kWarmUpRoundShare = 0.2;
constexpr double kLongestWarmUpShare = 2;
constexpr double kSettledChange = 0.03;
/// After one launch this long, which verification has made, the device is warm.
constexpr double kSelfWarmingSeconds = 1;
/// Sampling ends at this share of the timeout, which leaves time for the last check.
constexpr double kTimeoutShare = 0.5;
constexpr size_t kFewestSamples = 5;
constexpr size_t kFewestSlowSamples = 3;
constexpr size_t kMostSamples = 1000;

/// Wall-clock time that is the same on every process, so that all end a loop together.
class SharedClock {
 public:
  SharedClock(Group& group, const WallClock& now) : group_(group), now_(now), start_(now()) {}

  double seconds() { return group_.max(now_() - start_); }
  [[nodiscard]] SharedClock restarted() const { return {group_, now_}; }

 private:
  Group& group_;
  const WallClock& now_;
  double start_;
};

class Sampler {
 public:
  /// `whole_case` has run since the case began.
  Sampler(BoundCase& bound, const Settings& settings, SharedClock whole_case)
      : bound_(bound), settings_(settings), whole_case_(whole_case) {}

  Sampling sample() {
    sampling_ = {.buffer_copies = bound_.copies(), .cache_flushed = bound_.flushes()};
    SharedClock warming = whole_case_.restarted();
    const double pilot = plan_batches();
    if (pilot > std::max(kSelfWarmingSeconds, settings_.min_seconds)) {
      keep(pilot);
    } else {
      warm_up(warming);
    }
    const size_t fewest = pilot > settings_.min_seconds ? kFewestSlowSamples : kFewestSamples;
    SharedClock clock = whole_case_.restarted();
    const auto wants_more = [&] {
      const size_t taken = sampling_.samples_us.size();
      if (taken == 0) return true;
      if (whole_case_.seconds() + pilot > kTimeoutShare * settings_.timeout_seconds) return false;
      return taken < fewest || (taken < kMostSamples && clock.seconds() < settings_.min_seconds);
    };
    while (wants_more()) keep(time_next_batch());
    return sampling_;
  }

  /// The timed batch furthest from the first copy, which has been checked already.
  SliceBatch& furthest() {
    return *std::ranges::find_if(batches_.rbegin(), batches_.rend(),
                                 [](const SliceBatch& it) { return it.batch != nullptr; });
  }
  [[nodiscard]] const std::string& note() const { return note_; }

 private:
  SliceBatch& last() { return batches_[turn_]; }

  /// Times one launch to size the batches, and returns that time.
  double plan_batches() {
    SliceBatch single{.slice = {0}};
    double pilot = bound_.time(single);
    if (pilot < kBatchSeconds * 10) pilot = std::min(pilot, bound_.time(single));
    const double wanted = std::min(kBatchSeconds, settings_.min_seconds / kFewestSamples);
    const double launches = std::clamp(std::ceil(wanted / pilot), 1.0, kMostLaunchesPerBatch);
    for (Slice& slice : plan_slices(bound_.copies(), static_cast<int64_t>(launches),
                                    bound_.prepares_each_batch())) {
      batches_.push_back({std::move(slice)});
    }
    if (batches_.front().slice == single.slice) batches_.front() = std::move(single);
    return pilot;
  }

  /// Adds the batch that was timed last.
  void keep(double seconds_per_launch) {
    // To the tenth of a nanosecond, which keeps the results file short.
    sampling_.samples_us.push_back(std::round(seconds_per_launch * 1e10) / 1e4);
    sampling_.launches += std::ssize(last().slice);
    if (sampling_.launch_mode.empty() || !last().batch->note().empty()) {
      sampling_.launch_mode = last().batch->mode();
      note_ = last().batch->note();
    }
  }

  /// Clocks take a while to rise from idle, and to fall under a power limit.
  void warm_up(SharedClock& warming) {
    double previous = 0;
    while (warming.seconds() < kLongestWarmUpShare * settings_.min_seconds) {
      // Rounds are compared by their fastest batch, which interference changes least.
      SharedClock round = warming.restarted();
      double fastest = time_next_batch();
      while (round.seconds() < kWarmUpRoundShare * settings_.min_seconds) {
        fastest = std::min(fastest, time_next_batch());
      }
      if (std::abs(fastest - previous) <= kSettledChange * previous) return;
      previous = fastest;
    }
  }

  /// The seconds per launch. Starts after the first slice, whose first copy the pilot left in the
  /// cache.
  double time_next_batch() {
    turn_ = (turn_ + 1) % batches_.size();
    return bound_.time(last()) / static_cast<double>(last().slice.size());
  }

  BoundCase& bound_;
  const Settings& settings_;
  SharedClock whole_case_;
  Sampling sampling_;
  std::vector<SliceBatch> batches_;
  size_t turn_ = 0;
  std::string note_;
};

void measure(Backend& backend, Group& group, const Settings& settings, const WallClock& now,
             Record& record) {
  const Problem& problem = record.of.problem;
  if (group.size() > 1 && problem.ranks() != group.size()) {
    throw Unsupported(
        fmt::format("it is for {} rank(s), and {} were started", problem.ranks(), group.size()));
  }
  const SharedClock whole_case(group, now);
  std::unique_ptr<Kernel> kernel;
  together(group, [&] { require_room(backend, problem); });
  together(group, [&] { kernel = backend.prepare(problem); });
  record.kernel = kernel->info;

  BoundCase bound(backend, group, *kernel, kernel->info.stand_in.value_or(problem), settings.cache);
  bound.verify_first_launch();
  Sampler sampler(bound, settings, whole_case);
  Sampling sampling = sampler.sample();
  bound.verify_batch(sampler.furthest());

  const double time_us = median(sampling.samples_us);
  if (!(time_us > 0)) throw std::runtime_error("the device's timer measured no time");
  if (!sampler.note().empty()) record.kernel.notes.push_back(sampler.note());
  record.verification = bound.verification();
  record.sampling = std::move(sampling);
  record.time_us = time_us;
}

}  // namespace

double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Record run_trial(Backend& backend, Group& group, const Case& one, const Settings& settings,
                 const WallClock& now) {
  Record record{.of = one};
  try {
    measure(backend, group, settings, now, record);
  } catch (const std::exception& error) {
    record.status = status_of(error);
    record.reason = error.what();
  }
  return record;
}

}  // namespace ridgebench
