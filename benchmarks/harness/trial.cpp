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
constexpr double kWarmUpShare = 0.4;
constexpr size_t kFewestSamples = 5;
constexpr size_t kFewestSlowSamples = 3;
constexpr size_t kMostSamples = 1000;

/// Wall-clock time that is the same on every process, so that all end a loop together.
class SharedClock {
 public:
  explicit SharedClock(Group& group) : group_(group) {}

  double seconds() {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
    return group_.max(elapsed.count());
  }

 private:
  Group& group_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

class Sampler {
 public:
  Sampler(BoundCase& bound, Group& group, const Settings& settings)
      : bound_(bound), group_(group), settings_(settings) {}

  Sampling sample() {
    SharedClock warming(group_);
    const double pilot = plan_batches();
    while (warming.seconds() < kWarmUpShare * settings_.min_seconds) time_next_batch();

    Sampling sampling{.buffer_copies = bound_.copies(), .cache_flushed = bound_.flushes()};
    const size_t fewest = pilot > settings_.min_seconds ? kFewestSlowSamples : kFewestSamples;
    std::vector<double>& samples = sampling.samples_us;
    SharedClock clock(group_);
    while (samples.size() < fewest ||
           (samples.size() < kMostSamples && clock.seconds() < settings_.min_seconds)) {
      const double seconds = time_next_batch();
      const int64_t launches = std::ssize(last().slice);
      // To the tenth of a nanosecond, which keeps the results file short.
      samples.push_back(std::round(seconds * 1e10 / static_cast<double>(launches)) / 1e4);
      sampling.launches += launches;
      if (sampling.launch_mode.empty() || !last().batch->note().empty()) {
        sampling.launch_mode = last().batch->mode();
        note_ = last().batch->note();
      }
    }
    return sampling;
  }

  /// The batch that was timed last.
  SliceBatch& last() { return batches_[turn_]; }
  [[nodiscard]] const std::string& note() const { return note_; }

 private:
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
    return pilot;
  }

  /// Starts after the first slice, whose first copy the pilot left in the cache.
  double time_next_batch() {
    turn_ = (turn_ + 1) % batches_.size();
    return bound_.time(last());
  }

  BoundCase& bound_;
  Group& group_;
  const Settings& settings_;
  std::vector<SliceBatch> batches_;
  size_t turn_ = 0;
  std::string note_;
};

void measure(Backend& backend, Group& group, const Settings& settings, Record& record) {
  const Problem& problem = record.of.problem;
  if (group.size() > 1 && problem.ranks() != group.size()) {
    throw Unsupported(
        fmt::format("it is for {} rank(s), and {} were started", problem.ranks(), group.size()));
  }
  std::unique_ptr<Kernel> kernel;
  together(group, [&] { require_room(backend, problem); });
  together(group, [&] { kernel = backend.prepare(problem); });
  record.kernel = kernel->info;

  BoundCase bound(backend, group, *kernel, kernel->info.stand_in.value_or(problem), settings.cache);
  bound.verify_first_launch();
  Sampler sampler(bound, group, settings);
  Sampling sampling = sampler.sample();
  bound.verify_batch(sampler.last());

  const double time_us = median(sampling.samples_us);
  if (!(time_us > 0)) throw std::runtime_error("the device's timer measured no time");
  if (!sampler.note().empty()) record.kernel.notes.push_back(sampler.note());
  record.verification = bound.verification();
  record.sampling = std::move(sampling);
  record.time_us = time_us;
}

}  // namespace

Record run_trial(Backend& backend, Group& group, const Case& one, const Settings& settings) {
  Record record{.of = one};
  try {
    measure(backend, group, settings, record);
  } catch (const std::exception& error) {
    record.status = status_of(error);
    record.reason = error.what();
  }
  return record;
}

}  // namespace ridgebench
