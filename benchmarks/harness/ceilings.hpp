#pragma once

#include <vector>

#include "kernels/core/backend.hpp"

namespace ridgebench {

/// The backend's own measurements, and for each other precision the fastest verified square GEMM.
/// FP32 is always measured. A precision in which no GEMM runs is left out.
Peaks measure_ceilings(Backend& backend, std::vector<Precision> precisions);

}  // namespace ridgebench
