#include "benchmarks/harness/bound_case.hpp"

#include <algorithm>

#include "benchmarks/harness/agreement.hpp"

namespace ridgebench {
namespace {

/// The share of free memory that copies may take: launches have buffers of their own too.
constexpr int64_t kFreeMemoryPerCopyByte = 4;

Tensors held_tensors(const Backend& backend, const Problem& problem) {
  Tensors tensors = problem.op->tensors(problem);
  std::erase_if(tensors, [&](const Tensor& tensor) { return !backend.holds(tensor.rank); });
  return tensors;
}

std::set<int> ranks_of(const Tensors& tensors) {
  std::set<int> ranks;
  for (const Tensor& tensor : tensors) ranks.insert(tensor.rank);
  return ranks;
}

}  // namespace

void require_room(Backend& backend, const Problem& problem) {
  const Tensors tensors = held_tensors(backend, problem);
  for (const int rank : ranks_of(tensors)) {
    const int64_t needed = Buffers::copy_bytes(tensors, rank);
    if (const int64_t free = backend.free_bytes(rank); needed > free) {
      throw Unsupported(memory_shortage(needed, free));
    }
  }
}

BoundCase::BoundCase(Backend& backend, Group& group, Kernel& kernel, Problem problem,
                     CacheMode cache)
    : backend_(backend),
      group_(group),
      problem_(std::move(problem)),
      consumes_earlier_passes_(kernel.info.consumes_earlier_passes) {
  const Tensors tensors = held_tensors(backend, problem_);
  const std::set<int> ranks = ranks_of(tensors);
  int64_t affordable = kMostCopies;
  together(group, [&] {
    for (const int rank : ranks) {
      const int64_t room = backend.free_bytes(rank) / kFreeMemoryPerCopyByte;
      affordable = std::min(affordable, room / Buffers::copy_bytes(tensors, rank));
    }
  });
  // Ranks on unlike devices must still make the same launches.
  affordable = -static_cast<int64_t>(group.max(-static_cast<double>(affordable)));
  const auto cache_bytes =
      static_cast<int64_t>(group.max(static_cast<double>(backend.device().cache_bytes)));
  const Rotation rotation = plan_rotation(cache, cost_of(problem_).bytes, cache_bytes, affordable);

  together(group, [&] {
    buffers_ = std::make_unique<Buffers>(backend, tensors, rotation.copies);
    for (int64_t copy = 0; copy < rotation.copies; ++copy) {
      launches_.push_back(kernel.bind(buffers_->addresses(copy)));
    }
    // Earlier passes that run just before a batch would leave its inputs in the cache.
    if (rotation.flushes || (cache == CacheMode::cold && consumes_earlier_passes_)) {
      flusher_ = std::make_unique<CacheFlusher>(backend, ranks);
    }
    verifier_ = std::make_unique<Verifier>(backend, *buffers_,
                                           problem_.op->reference(problem_, kernel.info.numerics));
  });
}

double BoundCase::time(SliceBatch& it) {
  together(group_, [&] {
    if (!it.batch) {
      std::vector<Launch*> launches;
      launches.reserve(it.slice.size());
      for (const int64_t copy : it.slice) launches.push_back(launches_[copy].get());
      it.batch = backend_.record(problem_, std::move(launches));
    }
    if (consumes_earlier_passes_) {
      for (const int64_t copy : it.slice) launches_[copy]->run_earlier_passes();
    }
    if (flusher_) flusher_->flush();
  });
  double seconds = 0;
  together(group_, [&] { seconds = it.batch->time(); });
  return group_.max(seconds);
}

void BoundCase::verify_first_launch() {
  verify("before timing", {0}, [&] {
    together(group_, [&] {
      launches_.front()->run_earlier_passes();
      backend_.run_and_wait(problem_, *launches_.front());
    });
  });
  if (consumes_earlier_passes_) return;
  together(group_, [&] {
    for (int64_t copy = verifier_->changes_inputs() ? 0 : 1; copy < copies(); ++copy) {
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
  all.elements *= group_.size();
  all.compared *= group_.size();
  all.worst_error = group_.max(all.worst_error);
  return all;
}

}  // namespace ridgebench
