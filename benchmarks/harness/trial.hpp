#pragma once

#include "benchmarks/formats/record.hpp"
#include "kernels/core/group.hpp"

namespace ridgebench {

/// Prepares, verifies, times and verifies again. Whatever goes wrong becomes the record's status,
/// which is the same on every process of the group.
Record run_trial(Backend& backend, Group& group, const Case& one, const Settings& settings);

}  // namespace ridgebench
