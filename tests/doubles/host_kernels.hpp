#pragma once

#include <functional>

#include "kernels/cuda/own_kernels.hpp"

namespace ridgebench::doubles {

/// Runs `thread` once for each thread of a one-dimensional grid, one after another. That suits
/// kernels with no barriers and no shared memory; the others do not compile for the host.
void run_grid(unsigned blocks, unsigned threads, const std::function<void()>& thread);

/// The kernels' clock, which moves only when it is read.
int64_t read_cycle_counter();

}  // namespace ridgebench::doubles
