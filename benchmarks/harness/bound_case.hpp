#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "benchmarks/harness/cache_flusher.hpp"
#include "benchmarks/harness/rotation.hpp"
#include "benchmarks/harness/verifier.hpp"
#include "kernels/core/group.hpp"

namespace ridgebench {

/// Throws Unsupported if one copy of the problem's tensors does not fit.
void require_room(Backend& backend, const Problem& problem);

struct SliceBatch {
  Slice slice;
  std::unique_ptr<Batch> batch;  ///< Recorded at first use; a slow case never reaches most.
};

/// A kernel bound to every copy of its buffers. All processes of the group make the same calls.
class BoundCase {
 public:
  BoundCase(Backend& backend, Group& group, Kernel& kernel, Problem problem, CacheMode cache);

  [[nodiscard]] int64_t copies() const { return std::ssize(launches_); }
  [[nodiscard]] bool flushes() const { return flusher_ != nullptr; }
  /// Whether what time() does before a batch lasts for only one launch on each copy.
  [[nodiscard]] bool prepares_each_batch() const { return flushes() || consumes_earlier_passes_; }

  /// Comes first: it also runs the earlier passes on every copy.
  void verify_first_launch();
  /// The seconds that the batch takes on the slowest process.
  double time(SliceBatch& it);
  /// Comes last. Replays a batch that was timed, and checks its first and last launch.
  void verify_batch(SliceBatch& it);
  [[nodiscard]] Verification verification() const;

 private:
  void verify(std::string_view when, const std::set<int64_t>& copies,
              const std::function<void()>& launch);

  Backend& backend_;
  Group& group_;
  Problem problem_;
  bool consumes_earlier_passes_;
  std::unique_ptr<Buffers> buffers_;
  std::unique_ptr<Verifier> verifier_;
  std::unique_ptr<CacheFlusher> flusher_;
  std::vector<std::unique_ptr<Launch>> launches_;
};

}  // namespace ridgebench
