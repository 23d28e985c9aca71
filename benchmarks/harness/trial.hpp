#pragma once

#include <functional>

#include "benchmarks/formats/record.hpp"
#include "kernels/core/group.hpp"

namespace ridgebench {

/// Seconds since any fixed moment. It bounds how long a case is sampled, and times no kernel.
using WallClock = std::function<double()>;
double steady_seconds();

/// Prepares, verifies, times and verifies again. Whatever goes wrong becomes the record's status,
/// which is the same on every process of the group.
Record run_trial(Backend& backend, Group& group, const Case& one, const Settings& settings,
                 const WallClock& now = steady_seconds);

}  // namespace ridgebench
