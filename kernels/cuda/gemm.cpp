#include "kernels/core/errors.hpp"
#include "kernels/cuda/matmul.hpp"
#include "kernels/cuda/ops.hpp"

namespace ridgebench::cuda {
namespace {

class GemmKernel final : public Kernel {
 public:
  GemmKernel(const Gpu& gpu, Matmul matmul, const MatmulAlgorithm& algorithm)
      : matmul_(std::move(matmul)), algorithm_(algorithm) {
    info.algorithm = algorithm.describe();
    info.numerics.tensor_cores = algorithm.uses_tensor_cores();
    info.workspace_bytes = static_cast<int64_t>(algorithm.heuristic.workspaceSize);
    workspace_ = gpu.allocate(info.workspace_bytes);
  }

  std::unique_ptr<Launch> bind(const Addresses& addresses) override {
    return make_launch(
        [this, a = addresses.at("a"), b = addresses.at("b"), c = addresses.find("c"),
         d = addresses.at("d")] { matmul_.run(algorithm_, a, b, c, d, workspace_.get()); });
  }

 private:
  Matmul matmul_;
  MatmulAlgorithm algorithm_;
  Memory workspace_;
};

/// The mask is only a preference, so each candidate's own flags decide. Null if none will do.
std::unique_ptr<Kernel> plan(Gpu& gpu, const Problem& problem, cublasComputeType_t compute) {
  cublasLtNumericalImplFlags_t barred = CUBLASLT_NUMERICAL_IMPL_FLAGS_ACCUMULATOR_16F;
  if (!allows_tensor_cores(problem.precision))
    barred |= CUBLASLT_NUMERICAL_IMPL_FLAGS_TENSOR_OP_MASK;
  Matmul matmul(gpu, problem, compute);
  bool passed_over = false;
  for (const MatmulAlgorithm& algorithm : matmul.rank_algorithms(barred)) {
    if ((algorithm.flags & barred) != 0) continue;
    if (problem.get("accumulate") != 0 && !algorithm.works_out_of_place) {
      passed_over = true;
      continue;
    }
    auto kernel = std::make_unique<GemmKernel>(gpu, std::move(matmul), algorithm);
    if (passed_over) {
      kernel->info.notes.emplace_back("a better-ranked algorithm was passed over: it overwrites C");
    }
    return kernel;
  }
  return nullptr;
}

}  // namespace

std::unique_ptr<Kernel> prepare_gemm(Gpu& gpu, const Problem& problem) {
  const bool tf32 = problem.precision == Precision::tf32;
  if (auto kernel = plan(gpu, problem, tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F)) {
    return kernel;
  }
  if (!allows_tensor_cores(problem.precision)) {
    if (auto kernel = plan(gpu, problem, CUBLAS_COMPUTE_32F_PEDANTIC)) {
      kernel->info.notes.emplace_back("pedantic compute type, to keep off the Tensor Cores");
      return kernel;
    }
  }
  throw Unsupported("cuBLASLt's heuristic has no algorithm for these sizes in this precision");
}

}  // namespace ridgebench::cuda
