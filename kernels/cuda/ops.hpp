#pragma once

// The single-GPU ops. Each throws Unsupported for what its library cannot do.

#include <memory>
#include <vector>

#include "kernels/cuda/gpu.hpp"

namespace ridgebench::cuda {

std::unique_ptr<Kernel> prepare_gemm(Gpu& gpu, const Problem& problem);
std::unique_ptr<Kernel> prepare_conv(Gpu& gpu, const Problem& problem);
std::unique_ptr<Kernel> prepare_rnn(Gpu& gpu, const Problem& problem);
std::unique_ptr<Kernel> prepare_relu(Gpu& gpu, const Problem& problem);
/// Also batch_norm_relu in the library's fused form.
std::unique_ptr<Kernel> prepare_batch_norm(Gpu& gpu, const Problem& problem);
std::unique_ptr<Kernel> prepare_own_batch_norm(const Gpu& gpu, const Problem& problem);

}  // namespace ridgebench::cuda
