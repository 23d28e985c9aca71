#include "kernels/cpu/host_backend.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "kernels/core/checked.hpp"
#include "kernels/cpu/host.hpp"
#include "kernels/cpu/peaks.hpp"

namespace ridgebench::cpu {
namespace {

/// Less than this is not worth waking a thread for, nor asking the system about.
constexpr int64_t kBlock = int64_t{1} << 16U;

/// Calls `body(first, end)` over [0, count), on all threads.
template <class Body>
void in_blocks(int64_t count, Body body) {
#pragma omp parallel for schedule(static) if (count > kBlock)
  for (int64_t first = 0; first < count; first += kBlock)
    body(first, std::min(first + kBlock, count));
}

template <DataType Type>
int64_t count_in(const void* data, int64_t elements) {
  int64_t total = 0;
  in_blocks(elements, [&](int64_t first, int64_t end) {
    int found = 0;
#pragma omp simd reduction(+ : found)
    for (int64_t i = first; i < end; ++i) found += is_non_finite(data, Type, i) ? 1 : 0;
#pragma omp atomic
    total += found;
  });
  return total;
}

/// Huge pages fault in several times faster, and make times the same whether the system grants
/// them always or on request.
std::byte* allocate_pages(int64_t bytes) {
  constexpr int64_t kHugePage = int64_t{2} << 20U;
  if (bytes < kHugePage) return static_cast<std::byte*>(std::aligned_alloc(kAlignment, bytes));
  const int64_t whole_pages = round_up(bytes, kHugePage);
  void* memory = std::aligned_alloc(kHugePage, whole_pages);
  // A system without them refuses, and small pages serve as well.
  if (memory != nullptr) static_cast<void>(madvise(memory, whole_pages, MADV_HUGEPAGE));
  return static_cast<std::byte*>(memory);
}

class HostBatch final : public Batch {
 public:
  explicit HostBatch(std::vector<Launch*> launches) : launches_(std::move(launches)) {}

  void start(int rounds) override {
    const auto begin = std::chrono::steady_clock::now();
    for (int round = 0; round < rounds; ++round) {
      for (Launch* launch : launches_) launch->run();
    }
    taken_ = std::chrono::steady_clock::now() - begin;
  }
  double finish() override { return taken_.count(); }
  [[nodiscard]] std::string mode() const override { return "call"; }

 private:
  std::vector<Launch*> launches_;
  std::chrono::duration<double> taken_{};
};

}  // namespace

std::unique_ptr<Batch> HostBackend::record(const Problem& /*problem*/,
                                           std::vector<Launch*> launches) {
  return std::make_unique<HostBatch>(std::move(launches));
}

int64_t HostBackend::free_bytes(int /*rank*/) {
  return available_memory() / group_.size_on_host();
}

Memory HostBackend::allocate(int64_t bytes, int rank) {
  if (bytes == 0) return {};
  // Linux would grant too much, and then kill the process when it is touched.
  if (bytes > kBlock && bytes > free_bytes(rank))
    throw Unsupported(memory_shortage(bytes, free_bytes(rank)));
  const int64_t rounded = round_up(bytes, kAlignment);
  Memory memory(allocate_pages(rounded), std::free);
  if (!memory) throw Unsupported(memory_shortage(bytes, free_bytes(rank)));
  set_bytes({memory.get(), DataType::f32, rounded / size_of(DataType::f32)}, kPoisonByte);
  return memory;
}

void HostBackend::set_bytes(const View& view, uint8_t value) {
  in_blocks(view.bytes(), [&](int64_t first, int64_t end) {
    std::memset(static_cast<std::byte*>(view.data) + first, value, end - first);
  });
}

void HostBackend::fill(const View& view, const Fill& fill, ElementRange range) {
  in_blocks(range.count, [=](int64_t first, int64_t end) {
    for (int64_t i = range.first + first; i < range.first + end; ++i) {
      store(view.data, view.type, i, fill.at(i));
    }
  });
}

std::vector<float> HostBackend::gather(const View& view, std::span<const int64_t> offsets) {
  std::vector<float> values(offsets.size());
  std::ranges::transform(offsets, values.begin(),
                         [&](int64_t offset) { return load(view.data, view.type, offset); });
  return values;
}

int64_t HostBackend::count_non_finite(const View& view) {
  if (view.type == DataType::f32) return count_in<DataType::f32>(view.data, view.elements);
  return view.type == DataType::f16 ? count_in<DataType::f16>(view.data, view.elements)
                                    : count_in<DataType::bf16>(view.data, view.elements);
}

std::optional<double> HostBackend::read_energy(int /*rank*/) {
  const std::optional<double> joules = sensors_.read_joules();
  // The ranks of one host all read the same counters, and their readings are added up.
  return joules ? std::optional(*joules / group_.size_on_host()) : std::nullopt;
}

Ceilings HostBackend::measure_ceilings(Survey survey) {
  return measure_host_ceilings(*this, survey);
}

}  // namespace ridgebench::cpu
