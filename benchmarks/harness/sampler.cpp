#include "benchmarks/harness/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "benchmarks/formats/spread.hpp"

namespace ridgebench {
namespace {

/// Long enough that an event's half microsecond and a graph's start do not show.
constexpr double kBatchSeconds = 2e-3;
/// Warm-up goes in rounds, until two in a row agree. A round is this share of the least time.
constexpr double kWarmUpRoundShare = 0.5;
constexpr double kSettledChange = 0.02;
/// After one launch this long, which verification has made, even the pilot counts as a sample.
constexpr double kSelfWarmingSeconds = 1;
/// A turn of a shorter kernel begins with a batch that is not timed.
constexpr double kLeadInSeconds = 0.02;
constexpr double kTimeoutShare = 0.5;
constexpr size_t kFewestSamples = 5;
/// For a launch that outlasts the whole budget.
constexpr size_t kFewestSlowSamples = 3;
/// Fewer can agree by chance.
constexpr size_t kFewestToStopEarly = 10;
/// Far fewer than fill a GPU's queue, at which the host would wait for the device.
constexpr size_t kMostCallsToEnqueue = 16;

/// To the tenth of a nanosecond, which keeps the results file short.
double to_microseconds(double seconds) {
  return std::round(seconds * 1e10) / 1e4;
}

}  // namespace

bool Budget::has_room_for(double seconds) const {
  return whole_case.seconds() + seconds <= kTimeoutShare * settings.timeout_seconds;
}

Sampler::Sampler(BoundCase& bound, Budget& budget) : bound_(bound), budget_(budget) {
  SliceBatch single{.slice = {0}};
  pilot_seconds_ = time_per_launch(single);
  if (pilot_seconds_ < kBatchSeconds * 10) {
    pilot_seconds_ = std::min(pilot_seconds_, time_per_launch(single));
  }
  const double wanted = std::min(kBatchSeconds, budget.settings.min_seconds / kFewestToStopEarly);
  for (Slice& slice : plan_slices(bound.memory().copies(), launches_in(wanted, pilot_seconds_),
                                  bound.prepares_each_batch())) {
    batches_.push_back({std::move(slice)});
  }
  if (batches_.front().slice == single.slice) batches_.front() = std::move(single);
}

Sampling Sampler::sample() {
  const SharedClock since_start = budget_.whole_case.restarted();
  // The first check and the pilot of so slow a kernel have lasted as long as a warm-up may.
  if (2 * pilot_seconds_ < budget_.settings.budget_seconds()) warm_up(since_start);

  Sampling sampling{.buffer_copies = bound_.memory().copies(), .cache_flushed = bound_.flushes()};
  Monitor monitor(bound_.memory(), since_start);
  const SharedClock since_warm = since_start.restarted();
  if (pilot_seconds_ > std::max(kSelfWarmingSeconds, budget_.settings.budget_seconds())) {
    keep(pilot_seconds_, sampling, monitor);
  }
  while (wants_more(sampling.samples_us, since_start, since_warm)) {
    keep(time_next_batch([&] { monitor.read(); }), sampling, monitor);
  }
  sampling.conditions = monitor.conclude();
  return sampling;
}

Sampling Sampler::take_turns(const AwaitTurn& await_turn) {
  // Both sides share the device's clocks, so nothing need settle. Only first uses are got over.
  const SharedClock clock = budget_.whole_case.restarted();
  const double warm_up_seconds = kWarmUpRoundShare * budget_.settings.min_seconds;
  for (size_t i = 1; i < batches_.size() && clock.seconds() < warm_up_seconds; ++i) {
    time_next_batch();
  }
  Sampling sampling{.buffer_copies = bound_.memory().copies(),
                    .cache_flushed = bound_.flushes(),
                    .took_turns = true};
  Monitor monitor(bound_.memory(), clock);
  while (await_turn()) {
    // Waking threads or switching a GPU's context, and fetching the code again, is not the
    // kernel's.
    if (pilot_seconds_ < kLeadInSeconds) time_next_batch();
    keep(time_next_batch([&] { monitor.read(); }), sampling, monitor);
  }
  if (sampling.samples_us.empty()) throw std::runtime_error("it was given no turn");
  sampling.conditions = monitor.conclude();
  return sampling;
}

void Sampler::keep(double seconds_per_launch, Sampling& sampling, Monitor& monitor) {
  sampling.samples_us.push_back(to_microseconds(seconds_per_launch));
  own_seconds_.push_back(bound_.own_seconds() / static_cast<double>(last().slice.size()));
  monitor.close_sample();
  sampling.launches += std::ssize(last().slice);
  if (sampling.launch_mode.empty() || !last().batch->note().empty()) {
    sampling.launch_mode = last().batch->mode();
    note_ = last().batch->note();
  }
}

bool Sampler::wants_more(const std::vector<double>& samples, const SharedClock& since_start,
                         const SharedClock& since_warm) {
  const Settings& settings = budget_.settings;
  if (samples.empty()) return true;
  if (!budget_.has_room_for(pilot_seconds_)) return false;
  const bool is_slow = pilot_seconds_ > settings.budget_seconds();
  if (samples.size() < (is_slow ? kFewestSlowSamples : kFewestSamples)) return true;
  if (since_warm.seconds() < settings.min_seconds) return true;
  if (since_start.seconds() >= settings.budget_seconds()) return false;
  if (samples.size() < std::max(next_look_, kFewestToStopEarly)) return true;
  // Every look is another chance to stop by luck, and costs a sort.
  next_look_ = samples.size() + samples.size() / 4;
  return !spread_of(samples).is_within(settings.interval_percent);
}

/// Clocks take a while to rise from idle, and to fall under a power limit.
void Sampler::warm_up(const SharedClock& since_start) {
  const Settings& settings = budget_.settings;
  double previous = 0;
  while (budget_.has_room_for(settings.min_seconds)) {
    // Rounds are compared by their fastest batch, which interference changes least.
    const double round_end = since_start.seconds() + kWarmUpRoundShare * settings.min_seconds;
    double fastest = std::numeric_limits<double>::infinity();
    for (double now = 0; now < round_end;) {
      fastest = std::min(fastest, time_next_batch());
      now = since_start.seconds();
      if (now >= settings.budget_seconds()) return;
    }
    if (std::abs(fastest - previous) <= kSettledChange * previous) return;
    previous = fastest;
  }
}

double Sampler::glance(double rival_us) {
  constexpr double kHopeless = 2;
  // A short launch on its own is mostly the timer's cost, so its pilot proves nothing.
  if (pilot_seconds_ > kBatchSeconds && pilot_seconds_ * 1e6 > kHopeless * rival_us) {
    return to_microseconds(pilot_seconds_);
  }
  std::vector<double> seconds(pilot_seconds_ < 10 * kBatchSeconds ? kFewestSamples : 1);
  std::ranges::generate(seconds, [&] { return time_next_batch(); });
  return to_microseconds(median(seconds));
}

std::optional<double> Sampler::time_enqueue() {
  if (!budget_.has_room_for(pilot_seconds_)) return std::nullopt;
  SliceBatch few{last().slice};
  few.slice.resize(std::min(few.slice.size(), kMostCallsToEnqueue));
  std::vector<double> seconds(pilot_seconds_ < kBatchSeconds ? kFewestSamples : 1);
  for (double& per_call : seconds) {
    const std::optional<double> all = bound_.time_enqueue(few);
    if (!all) return std::nullopt;
    per_call = *all / static_cast<double>(few.slice.size());
  }
  return to_microseconds(median(seconds));
}

double Sampler::own_time_us() const {
  return to_microseconds(median(own_seconds_));
}

SliceBatch& Sampler::furthest() {
  return *std::ranges::find_if(batches_.rbegin(), batches_.rend(),
                               [](const SliceBatch& it) { return it.batch != nullptr; });
}

double Sampler::time_per_launch(SliceBatch& it, const BoundCase::Meanwhile& meanwhile) {
  const double seconds = bound_.time(it, meanwhile);
  budget_.kernel_seconds += seconds;
  return seconds / static_cast<double>(it.slice.size());
}

/// Starts after the first slice, whose first copy the pilot left in the cache.
double Sampler::time_next_batch(const BoundCase::Meanwhile& meanwhile) {
  turn_ = (turn_ + 1) % batches_.size();
  return time_per_launch(last(), meanwhile);
}

}  // namespace ridgebench
