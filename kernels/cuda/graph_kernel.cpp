#include "kernels/cuda/graph_kernel.hpp"

namespace ridgebench::cuda {

GraphKernel::GraphKernel(Gpu& gpu, const GraphSpec& spec)
    : handle_(gpu.cudnn()),
      plan_(spec, {.handle = handle_, .free_bytes = gpu.free_bytes()}),
      workspace_(gpu.allocate(plan_.info().workspace_bytes)) {
  info = plan_.info();
}

std::unique_ptr<Launch> GraphKernel::bind(const Addresses& addresses) {
  return make_launch([this, arguments = plan_.arguments(addresses)]() mutable {
    plan_.execute(handle_, arguments, workspace_.get());
  });
}

}  // namespace ridgebench::cuda
