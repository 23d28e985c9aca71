#pragma once

// The current device, and the runtime's error state.

#include <driver_types.h>

#include <cstddef>

namespace ridgebench::doubles {

inline constexpr size_t kDeviceMemoryBytes = size_t{1} << 30U;

int current_device();
/// `what` belongs to `device`, and may be used only while that is the current one.
void require_current(int device, const char* what);

/// Keeps `error` for cudaGetLastError, and returns it.
cudaError_t fail(cudaError_t error);
/// What a call returns if nothing is wrong with it: success, or else the sticky error.
cudaError_t health();
/// From now on nothing runs, and every call fails.
void raise_sticky_error();

}  // namespace ridgebench::doubles
