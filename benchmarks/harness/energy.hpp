#pragma once

#include "benchmarks/harness/sampler.hpp"

namespace ridgebench {

/// Launches the kernel back to back for two seconds, and reads the devices' energy counters.
/// Throws Unsupported, on every process, with the reason why that cannot be done.
Energy measure_energy(BoundCase& bound, Budget& budget, double time_us);

}  // namespace ridgebench
