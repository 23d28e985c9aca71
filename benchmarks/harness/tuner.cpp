#include "benchmarks/harness/tuner.hpp"

#include <algorithm>
#include <map>

#include "benchmarks/formats/spread.hpp"
#include "benchmarks/harness/agreement.hpp"

namespace ridgebench {
namespace {

/// Trying ends at this share of the timeout, as an alternative may be many times slower.
constexpr double kTimeoutShare = 0.25;

bool is_clearly_faster(const Sampling& one, const Sampling& other) {
  const Spread ours = spread_of(one.samples_us);
  const Spread theirs = spread_of(other.samples_us);
  return (ours.interval ? ours.interval->high : ours.median) <
         (theirs.interval ? theirs.interval->low : theirs.median);
}

class Tuner {
 public:
  Tuner(CaseMemory& memory, const Measurement& first, Budget& budget)
      : memory_(memory),
        first_(first),
        budget_(budget),
        tuning_{.time_us = first.time_us, .kernel = first.kernel} {}

  Tuning tune(Kernel& first_choice) {
    const std::vector<Candidate> candidates = first_choice.alternatives();
    if (candidates.empty()) return tuning_;
    // It is ranked as the others are, so that a device that has sped up since favours none.
    const double to_beat = glance(first_choice);
    tuning_.contenders.push_back({.algorithm = first_.kernel.algorithm, .time_us = to_beat});
    std::multimap<double, std::pair<const Candidate*, size_t>> leaders;
    for (const Candidate& candidate : candidates) {
      if (budget_.whole_case.seconds() > kTimeoutShare * budget_.settings.timeout_seconds) {
        ++tuning_.untried;
      } else if (const auto time_us = rank(candidate); time_us && *time_us < to_beat) {
        leaders.emplace(*time_us, std::pair(&candidate, tuning_.contenders.size() - 1));
      }
    }
    for (const auto& [time_us, leader] : leaders) {
      if (confirm(*leader.first, tuning_.contenders[leader.second])) break;
    }
    return tuning_;
  }

 private:
  double glance(Kernel& kernel) {
    const ProfilerRange range = memory_.backend().open_range(kernel.info.algorithm);
    BoundCase bound(memory_, kernel);
    bound.verify_first_launch();
    return Sampler(bound, budget_).glance(first_.time_us);
  }

  /// Lists the candidate, unless the library refuses it or it is listed already.
  std::optional<double> rank(const Candidate& candidate) {
    Contender contender;
    attempt(contender, [&] {
      const std::unique_ptr<Kernel> kernel = candidate();
      contender.algorithm = kernel->info.algorithm;
      if (std::ranges::count(tuning_.contenders, contender.algorithm, &Contender::algorithm) == 0) {
        contender.time_us = glance(*kernel);
      }
    });
    if (contender.time_us || is_finding(contender.status)) tuning_.contenders.push_back(contender);
    return contender.time_us;
  }

  /// Returns whether it was still right after a full measurement.
  bool confirm(const Candidate& candidate, Contender& contender) {
    attempt(contender, [&] {
      Measurement it = measure(memory_, *candidate(), budget_, false);
      if (!is_clearly_faster(it.sampling, first_.sampling)) return;
      tuning_.time_us = it.time_us;
      tuning_.kernel = std::move(it.kernel);
      tuning_.sampling = std::move(it.sampling);
    });
    return contender.status == Status::ok;
  }

  void attempt(Contender& contender, const std::function<void()>& step) {
    try {
      step();
      return;
    } catch (const std::exception& error) {
      contender.status = status_of(error);
      contender.reason = error.what();
      contender.time_us.reset();
    }
    if (!is_finding(contender.status)) return;
    if (!memory_.backend().is_usable()) {
      throw std::runtime_error(fmt::format("while tuning, {} left the device unusable: {}",
                                           contender.algorithm, contender.reason));
    }
    memory_.renew();
  }

  CaseMemory& memory_;
  const Measurement& first_;
  Budget& budget_;
  Tuning tuning_;
};

}  // namespace

Tuning tune(CaseMemory& memory, Kernel& first_choice, const Measurement& measured, Budget& budget) {
  const ProfilerRange range = memory.backend().open_range("tune");
  return Tuner(memory, measured, budget).tune(first_choice);
}

}  // namespace ridgebench
