#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "benchmarks/harness/case_memory.hpp"
#include "benchmarks/harness/verifier.hpp"

namespace ridgebench {

struct SliceBatch {
  Slice slice;
  std::unique_ptr<Batch> batch;  ///< Recorded at first use; a slow case never reaches most.
};

/// A kernel bound to every copy of its buffers. All processes of the group make the same calls.
class BoundCase {
 public:
  /// Called once the launches are under way, so that a device does not stand idle for it.
  using Meanwhile = std::function<void()>;

  BoundCase(CaseMemory& memory, Kernel& kernel);

  [[nodiscard]] CaseMemory& memory() const { return memory_; }
  [[nodiscard]] bool flushes() const { return flusher_ != nullptr; }
  /// Whether a launch may follow another on the same copy with nothing in between.
  [[nodiscard]] bool can_repeat() const { return !consumes_earlier_passes_; }
  /// Whether what time() does before a batch lasts for only one launch on each copy.
  [[nodiscard]] bool prepares_each_batch() const { return flushes() || !can_repeat(); }

  /// Comes first: it also runs the earlier passes on every copy.
  void verify_first_launch();
  /// Records the batch, if it has not been. The calls below do so themselves.
  void record(SliceBatch& it);
  /// The seconds that the batch takes on the slowest process.
  double time(SliceBatch& it, const Meanwhile& meanwhile = {});
  /// The same for `rounds` of it, with no flush before them. It needs can_repeat().
  double time_unbroken(SliceBatch& it, int rounds, const Meanwhile& meanwhile);
  /// What the latest of those two took on this process.
  [[nodiscard]] double own_seconds() const { return own_seconds_; }
  /// The slowest host's seconds in the batch's calls. Empty where a call does the work itself.
  std::optional<double> time_enqueue(SliceBatch& it);
  /// Comes last. Replays a batch that was timed, and checks its first and last launch.
  void verify_batch(SliceBatch& it);
  [[nodiscard]] Verification verification() const;

 private:
  void make_ready(SliceBatch& it, bool with_flush);
  double run(Batch& batch, int rounds, const Meanwhile& meanwhile);
  void verify(std::string_view when, const std::set<int64_t>& copies,
              const std::function<void()>& launch);

  CaseMemory& memory_;
  Group& group_;
  bool consumes_earlier_passes_;
  double own_seconds_ = 0;
  CacheFlusher* flusher_ = nullptr;
  std::unique_ptr<Verifier> verifier_;
  std::vector<std::unique_ptr<Launch>> launches_;
};

}  // namespace ridgebench
