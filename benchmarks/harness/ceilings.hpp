#pragma once

#include <vector>

#include "kernels/core/backend.hpp"

namespace ridgebench {

/// One ceiling for each resource: the best of the backend's own methods and, for arithmetic, of
/// large verified GEMMs. FP32 is always measured. A precision in which no GEMM runs is left out.
Ceilings measure_ceilings(Backend& backend, std::vector<Precision> precisions, Survey survey);

}  // namespace ridgebench
