// The project's own CUDA source, compiled for the host.

#include "tests/doubles/host_kernels.hpp"

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): CUDA's own names.
namespace {

struct Index {
  unsigned x;
};
Index gridDim, blockDim, blockIdx, threadIdx;

int64_t clock64() {
  return ridgebench::doubles::read_cycle_counter();
}

void atomicAdd(unsigned long long* total, unsigned long long value) {
  *total += value;
}

}  // namespace

#define __device__
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)

#include "kernels/cuda/own_kernels.cu"  // NOLINT(bugprone-suspicious-include)

namespace ridgebench::doubles {

void run_grid(unsigned blocks, unsigned threads, const std::function<void()>& thread) {
  gridDim = {blocks};
  blockDim = {threads};
  // Last block first, since a GPU promises no order.
  for (blockIdx.x = blocks; blockIdx.x-- > 0;) {
    for (threadIdx.x = 0; threadIdx.x < threads; ++threadIdx.x) thread();
  }
}

int64_t read_cycle_counter() {
  static int64_t cycles = 0;
  return cycles += 1000;
}

}  // namespace ridgebench::doubles
