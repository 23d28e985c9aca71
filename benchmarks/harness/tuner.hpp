#pragma once

#include "benchmarks/harness/measurement.hpp"

namespace ridgebench {

/// Verifies and ranks the kernel's alternatives, and measures the leader afresh: its rank may have
/// been luck. An alternative that fails is only listed, unless it leaves the device unusable.
Tuning tune(CaseMemory& memory, Kernel& first_choice, const Measurement& measured, Budget& budget);

}  // namespace ridgebench
