#include "benchmarks/harness/bound_case.hpp"

#include <cmath>

#include "benchmarks/harness/agreement.hpp"

namespace ridgebench {

BoundCase::BoundCase(CaseMemory& memory, Kernel& kernel)
    : memory_(memory),
      group_(memory.group()),
      consumes_earlier_passes_(kernel.info.consumes_earlier_passes) {
  together(group_, [&] {
    for (int64_t copy = 0; copy < memory.copies(); ++copy) {
      launches_.push_back(kernel.bind(memory.buffers().addresses(copy)));
    }
    flusher_ = memory.flusher_for(kernel.info);
    const Problem& problem = memory.problem();
    verifier_ = std::make_unique<Verifier>(memory.backend(), memory.buffers(),
                                           problem.op->reference(problem, kernel.info.numerics));
  });
}

void BoundCase::record(SliceBatch& it) {
  if (it.batch) return;
  together(group_, [&] {
    std::vector<Launch*> launches;
    launches.reserve(it.slice.size());
    for (const int64_t copy : it.slice) launches.push_back(launches_[copy].get());
    it.batch = memory_.backend().record(memory_.problem(), std::move(launches));
  });
}

void BoundCase::make_ready(SliceBatch& it, bool with_flush) {
  record(it);
  together(group_, [&] {
    if (consumes_earlier_passes_) {
      for (const int64_t copy : it.slice) launches_[copy]->run_earlier_passes();
    }
    if (with_flush && flushes()) flusher_->flush();
  });
}

double BoundCase::run(Batch& batch, int rounds, const Meanwhile& meanwhile) {
  double seconds = 0;
  together(group_, [&] {
    batch.start(rounds);
    if (meanwhile) meanwhile();
    seconds = batch.finish();
  });
  own_seconds_ = seconds;
  return group_.max(seconds);
}

double BoundCase::time(SliceBatch& it, const Meanwhile& meanwhile) {
  make_ready(it, true);
  return run(*it.batch, 1, meanwhile);
}

double BoundCase::time_unbroken(SliceBatch& it, int rounds, const Meanwhile& meanwhile) {
  make_ready(it, false);
  return run(*it.batch, rounds, meanwhile);
}

std::optional<double> BoundCase::time_enqueue(SliceBatch& it) {
  make_ready(it, false);
  double seconds = -1;
  together(group_, [&] { seconds = it.batch->time_enqueue().value_or(-1); });
  seconds = group_.max(seconds);
  return seconds < 0 ? std::nullopt : std::optional(seconds);
}

void BoundCase::verify_first_launch() {
  verify("before timing", {0}, [&] {
    together(group_, [&] {
      launches_.front()->run_earlier_passes();
      memory_.backend().run_and_wait(memory_.problem(), *launches_.front());
    });
  });
  if (consumes_earlier_passes_) return;
  together(group_, [&] {
    for (int64_t copy = verifier_->changes_inputs() ? 0 : 1; copy < memory_.copies(); ++copy) {
      launches_[copy]->run_earlier_passes();
    }
  });
}

void BoundCase::verify_batch(SliceBatch& it) {
  const std::set<int64_t> ends = {it.slice.front(), it.slice.back()};
  verify("after timing", ends, [&] {
    if (verifier_->changes_inputs() && !consumes_earlier_passes_) {
      together(group_, [&] {
        for (const int64_t copy : ends) launches_[copy]->run_earlier_passes();
      });
    }
    time(it);
  });
}

void BoundCase::verify(std::string_view when, const std::set<int64_t>& copies,
                       const std::function<void()>& launch) {
  together(group_, [&] {
    for (const int64_t copy : copies) verifier_->arm(copy, *launches_[copy]);
  });
  launch();
  together(group_, [&] {
    try {
      for (const int64_t copy : copies) verifier_->check(copy, *launches_[copy]);
    } catch (const WrongResult& error) {
      throw WrongResult(fmt::format("{}, {}", when, error.what()));
    }
  });
}

Verification BoundCase::verification() const {
  Verification all = verifier_->summary();
  all.elements = std::llround(sum_over(group_, static_cast<double>(all.elements)));
  all.compared = std::llround(sum_over(group_, static_cast<double>(all.compared)));
  all.worst_error = group_.max(all.worst_error);
  return all;
}

}  // namespace ridgebench
