#pragma once

#include "kernels/core/device.hpp"

namespace ridgebench::cpu {

/// The processors that this process may use. It names no libraries or precisions.
Device describe_host();

/// What can be allocated without swapping or meeting a container's limit.
int64_t available_memory();

}  // namespace ridgebench::cpu
