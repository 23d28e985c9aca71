#pragma once

#include "kernels/cuda/cudnn_plan.hpp"
#include "kernels/cuda/gpu.hpp"

namespace ridgebench::cuda {

/// A cuDNN graph, planned for a real GPU, with its workspace.
class GraphKernel final : public Kernel {
 public:
  /// Throws Unsupported if cuDNN has no engine for it.
  GraphKernel(Gpu& gpu, const GraphSpec& spec);

  std::unique_ptr<Launch> bind(const Addresses& addresses) override;

 private:
  cudnnHandle_t handle_;
  CudnnPlan plan_;
  Memory workspace_;
};

}  // namespace ridgebench::cuda
