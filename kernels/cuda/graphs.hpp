#pragma once

// The cuDNN graphs of each op. Timed runs and planning without a GPU both start here.

#include <optional>

#include "kernels/core/errors.hpp"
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

inline KernelInfo& info_of(KernelInfo& info) {
  return info;
}
inline KernelInfo& info_of(const std::unique_ptr<Kernel>& kernel) {
  return kernel->info;
}

/// Plans the problem's graph. Takes the legacy call if there is no graph, or if cuDNN refuses it,
/// and then notes why. Both ways give a Kernel, or both give a KernelInfo.
template <class ByGraph, class ByLegacyCall>
std::invoke_result_t<ByLegacyCall> plan_graph_or_legacy_call(const Problem& problem,
                                                             ByGraph by_graph,
                                                             ByLegacyCall by_legacy_call) {
  const std::optional<GraphSpec> spec = graph_of(problem);
  if (!spec) return by_legacy_call();
  try {
    return by_graph(*spec);
  } catch (const Unsupported& refusal) {
    if (!has_legacy_call(problem)) throw;
    auto planned = by_legacy_call();
    info_of(planned).notes.push_back(std::string("legacy call, because ") + refusal.what());
    return planned;
  }
}

/// Throws Unsupported unless the own batch norm has the problem's pass.
void require_own_pass(const Problem& problem);

/// Throws Unsupported if a GPU of this capability (75 for 7.5) lacks the precision.
void require_precision(Precision precision, int capability);
bool has_precision(Precision precision, int capability);

}  // namespace ridgebench::cuda
