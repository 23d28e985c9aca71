#pragma once

// A GPU's threads on the host: their indices, barriers and warp shuffles.

#include <cstdint>
#include <functional>

namespace ridgebench::doubles {

struct Index {
  unsigned x;
};

/// Of the thread that is running.
struct Indices {
  Index grid_size, block_size, block, thread;
};
extern Indices indices;

/// Runs `thread` for each thread of a one-dimensional grid, one after another. It must not wait.
void run_grid(unsigned blocks, unsigned threads, const std::function<void()>& thread);

/// A GPU promises no order, so a kernel must be right in both.
enum class Order : uint8_t { ascending, descending };

/// The same for kernels that wait for each other, with a fiber for each thread of a block. Each
/// warp runs as far ahead of the others as the barriers let it, so that a missing one shows.
void run_cooperating_grid(unsigned blocks, unsigned threads, Order order,
                          const std::function<void()>& thread);

/// These two abort unless the whole block, or the whole warp, makes the same call.
void wait_at_barrier();
float shuffle_xor(float value, int distance);

}  // namespace ridgebench::doubles
