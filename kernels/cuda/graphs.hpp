#pragma once

// The cuDNN graphs of each op. Timed runs and planning without a GPU both start here.

#include <vector>

#include "kernels/cuda/cudnn_plan.hpp"

namespace ridgebench::cuda {

/// The graph of the timed call, or nothing if the op does not go through cuDNN's graph API.
std::optional<GraphSpec> graph_of(const Problem& problem);

/// Throws Unsupported if a GPU of this capability (75 for 7.5) lacks the precision.
void require_precision(Precision precision, int capability);
bool has_precision(Precision precision, int capability);

}  // namespace ridgebench::cuda
