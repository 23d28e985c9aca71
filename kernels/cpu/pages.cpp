#include "kernels/cpu/pages.hpp"

#include <sys/mman.h>

#include <cstdio>
#include <utility>

#include "kernels/core/checked.hpp"

namespace ridgebench::cpu {
namespace {

using Stretch = std::span<std::byte>;

void unmap(Stretch stretch) {
  if (!stretch.empty() && munmap(stretch.data(), stretch.size()) != 0) std::perror("munmap");
}

/// It starts at a huge page. Empty if the system refuses.
Stretch map(size_t bytes) {
  size_t room = bytes + Pages::kHugePage;
  void* start = mmap(nullptr, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return {};
  const Stretch all(static_cast<std::byte*>(start), room);
  std::align(Pages::kHugePage, bytes, start, room);
  unmap(all.first(all.size() - room));
  unmap(all.last(room - bytes));
  // A system without huge pages refuses, and small ones serve as well.
  static_cast<void>(madvise(start, bytes, MADV_HUGEPAGE));
  return {static_cast<std::byte*>(start), bytes};
}

bool ends_where(Stretch first, Stretch second) {
  return first.data() + first.size() == second.data();
}

}  // namespace

Pages::~Pages() {
  unmap(spare_);
}

Memory Pages::take(int64_t bytes) {
  const auto whole = static_cast<size_t>(round_up(bytes, kHugePage));
  if (spare_.size() < whole) {
    unmap(std::exchange(spare_, {}));
    spare_ = map(whole);
    if (spare_.empty()) return {};
  }
  const Stretch taken = spare_.first(whole);
  spare_ = spare_.subspan(whole);
  return {taken.data(), [this, taken](std::byte* /*data*/) { release(taken); }};
}

void Pages::release(Stretch stretch) {
  if (reuses_ && (ends_where(stretch, spare_) || ends_where(spare_, stretch))) {
    spare_ = {std::min(stretch.data(), spare_.data()), stretch.size() + spare_.size()};
    return;
  }
  if (reuses_ && stretch.size() > spare_.size()) std::swap(stretch, spare_);
  unmap(stretch);
}

}  // namespace ridgebench::cpu
