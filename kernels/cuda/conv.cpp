#include "kernels/cuda/graph_kernel.hpp"
#include "kernels/cuda/graphs.hpp"
#include "kernels/cuda/ops.hpp"

namespace ridgebench::cuda {

std::unique_ptr<Kernel> prepare_conv(Gpu& gpu, const Problem& problem) {
  return std::make_unique<GraphKernel>(gpu, conv_graph(problem));
}

}  // namespace ridgebench::cuda
