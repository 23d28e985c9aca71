#pragma once

// The cuDNN graphs of each op. Timed runs and planning without a GPU both start here.

#include <optional>

#include "kernels/cuda/cudnn_plan.hpp"

namespace ridgebench::cuda {

GraphSpec conv_graph(const Problem& problem);
/// Nothing if the elements do not fill the rows of the engines' tiles.
std::optional<GraphSpec> relu_graph(const Problem& problem);
GraphSpec batch_norm_graph(const Problem& problem);

/// The graph that the backend tries first, or nothing if the problem takes another route.
std::optional<GraphSpec> graph_of(const Problem& problem);

/// Whether one of cuDNN's legacy calls can stand in where the problem's graph has no engine.
bool has_legacy_call(const Problem& problem);
/// The note of a kernel that takes a legacy call because its graph was refused.
std::string legacy_note(const std::exception& refusal);

/// Throws Unsupported if a GPU of this capability (75 for 7.5) lacks the precision.
void require_precision(Precision precision, int capability);
bool has_precision(Precision precision, int capability);

}  // namespace ridgebench::cuda
