#include "kernels/cuda/graphs.hpp"

#include <fmt/format.h>

#include "kernels/core/errors.hpp"
#include "kernels/ops/activations.hpp"
#include "kernels/ops/batch_norm.hpp"
#include "kernels/ops/conv.hpp"
#include "kernels/ops/relu.hpp"

namespace ridgebench::cuda {
namespace {

/// The widest tile of cuDNN's pointwise kernels.
constexpr int64_t kReluRowLength = 64;

int least_capability(Precision precision) {
  if (precision == Precision::tf32 || precision == Precision::bf16) return 80;
  return precision == Precision::fp16 ? 70 : 0;
}

}  // namespace

GraphSpec conv_graph(const Problem& problem) {
  const ConvShape shape(problem);
  Pattern pattern = Pattern::conv_forward;
  if (problem.pass == Pass::backward_data) pattern = Pattern::conv_backward_data;
  if (problem.pass == Pass::backward_weights) pattern = Pattern::conv_backward_weights;
  return {pattern,
          problem.op->tensors(problem),
          shape.spatial(&ConvAxis::pad),
          shape.spatial(&ConvAxis::stride),
          shape.spatial(&ConvAxis::dilation),
          problem.precision};
}

std::optional<GraphSpec> relu_graph(const Problem& problem) {
  // ReLU has no engine in NCHW, so the elements of either layout are passed as a matrix. It is
  // cut into tiles of up to 32 x 64, and a single long row would leave 31 threads in 32 idle.
  const int64_t elements = activation_elements(problem);
  if (elements % kReluRowLength != 0) return std::nullopt;
  const Dims matrix = {elements / kReluRowLength, kReluRowLength, 1, 1};
  GraphSpec spec{problem.pass == Pass::backward ? Pattern::relu_backward : Pattern::relu_forward};
  for (const Tensor& tensor : problem.op->tensors(problem)) {
    spec.tensors.push_back(
        Tensor(tensor.name, tensor.role, tensor.type, matrix).in_layout(Layout::nhwc));
  }
  return spec;
}

GraphSpec batch_norm_graph(const Problem& problem) {
  const bool relu = problem.op == &batch_norm_relu_op();
  // cuDNN refuses inference as a norm node. Fused, it is a multiply, an add and a ReLU.
  Pattern pattern = Pattern::affine_relu;
  if (problem.pass == Pass::forward) {
    pattern = relu ? Pattern::norm_relu_forward : Pattern::norm_forward;
  } else if (problem.pass == Pass::backward) {
    pattern = relu ? Pattern::norm_relu_backward : Pattern::norm_backward;
  }
  return {
      .pattern = pattern,
      .tensors = problem.op->tensors(problem),
      .epsilon = static_cast<float>(kBatchNormEpsilon),
      .hint = pattern == Pattern::affine_relu
                  ? ": fused inference needs NHWC"
                  : ": training needs compute capability 8.0, and c a multiple of 8 (4 in FP32)"};
}

std::optional<GraphSpec> graph_of(const Problem& problem) {
  if (problem.op == &conv_op()) return conv_graph(problem);
  if (problem.op == &relu_op()) return relu_graph(problem);
  const bool fused =
      problem.op == &batch_norm_relu_op() && !is_unfused(problem) && !is_own(problem);
  // In NCHW the graph's engines convert to NHWC and back, and the legacy call has no need to.
  const bool nhwc_training = problem.layout == Layout::nhwc && problem.pass != Pass::inference;
  if (fused || (problem.op == &batch_norm_op() && nhwc_training)) return batch_norm_graph(problem);
  return std::nullopt;
}

bool has_legacy_call(const Problem& problem) {
  if (problem.op == &relu_op() || problem.op == &batch_norm_op()) return true;
  return problem.op == &batch_norm_relu_op() && !is_own(problem) &&
         problem.pass != Pass::inference && problem.layout == Layout::nhwc &&
         problem.storage() == DataType::f16 && problem.get("c") % 4 == 0;
}

void require_own_pass(const Problem& problem) {
  if (problem.pass == Pass::forward) return;
  throw Unsupported("the own kernel has only the forward pass of training");
}

bool has_precision(Precision precision, int capability) {
  return capability >= least_capability(precision);
}

void require_precision(Precision precision, int capability) {
  if (has_precision(precision, capability)) return;
  throw Unsupported(fmt::format("{} needs compute capability {}.0, and this GPU has {}.{}",
                                name_of(precision), least_capability(precision) / 10,
                                capability / 10, capability % 10));
}

}  // namespace ridgebench::cuda
