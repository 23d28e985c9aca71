#pragma once

#include <cudnn.h>

#include "tests/doubles/array.hpp"

namespace ridgebench::doubles {

/// What the manual asks of every buffer for which a graph names no alignment.
inline constexpr int64_t kCudnnAlignment = 16;

/// The handle must be live, and its device the current one.
void require_usable(cudnnHandle_t handle);
/// Of a usable handle.
cudaStream_t stream_of(cudnnHandle_t handle);
/// What a call returns once it has enqueued its work.
cudnnStatus_t launch_status();

Type type_of(cudnnDataType_t type);
Shape shape_of(const char* name, cudnnTensorDescriptor_t descriptor);

}  // namespace ridgebench::doubles
