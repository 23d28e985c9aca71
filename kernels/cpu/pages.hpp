#pragma once

#include <span>

#include "kernels/core/backend.hpp"

namespace ridgebench::cpu {

/// Large buffers, in huge pages: those fault in several times faster, and make times the same
/// whether the system grants them always or on request. It must outlive what it gives out.
class Pages {
 public:
  static constexpr int64_t kHugePage = int64_t{2} << 20U;

  /// With `reuses`, one released stretch is kept for the next case, which saves the system clearing
  /// it. Pages stay on the NUMA node that first touched them, so it suits only a machine with one.
  explicit Pages(bool reuses) : reuses_(reuses) {}
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages();

  /// With any contents. Null if the system refuses.
  Memory take(int64_t bytes);
  /// What is kept. The system counts it as in use.
  [[nodiscard]] int64_t spare_bytes() const { return std::ssize(spare_); }

 private:
  void release(std::span<std::byte> stretch);

  bool reuses_;
  std::span<std::byte> spare_;
};

}  // namespace ridgebench::cpu
