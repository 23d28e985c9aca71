#pragma once

// On all of OpenMP's threads, with the widest vectors that the processor has. Each is the best of
// several tries, as interference only ever slows one down.

#include <span>

namespace ridgebench::cpu {

double measure_fma_tflops();

/// The better of reading the buffer and copying one half to the other, in bytes read plus written.
/// The buffer is aligned for any vector.
double measure_memory_gb_per_s(std::span<float> buffer);

}  // namespace ridgebench::cpu
