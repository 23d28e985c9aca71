#pragma once

#include <vector>

#include "kernels/core/backend.hpp"

namespace ridgebench {

/// The backend's own methods, and for arithmetic the fastest verified GEMM: by resource, each one's
/// best first. FP32 is always measured. A precision in which no GEMM runs is left out.
Ceilings measure_ceilings(Backend& backend, std::vector<Precision> precisions, Survey survey);

}  // namespace ridgebench
