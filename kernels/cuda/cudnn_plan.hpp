#pragma once

// The one door to cudnn-frontend, whose headers take a minute to compile.

#include <cudnn.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <unordered_map>

#include "kernels/core/kernel.hpp"
#include "kernels/core/tensor.hpp"

namespace ridgebench::cuda {

/// The graphs in use, with the names of their tensors.
enum class Pattern : uint8_t {
  conv_forward,           ///< x, w -> y
  conv_backward_data,     ///< dy, w -> dx
  conv_backward_weights,  ///< dy, x -> dw
  relu_forward,           ///< x -> y
  relu_backward,          ///< dy, x -> dx
  norm_forward,           ///< x, scale, bias -> y, mean, inv_std
  norm_backward,          ///< dy, x, scale, mean, inv_std -> dx, dscale, dbias
  norm_relu_forward,      ///< as norm_forward, and -> mask, a bit per element
  norm_relu_backward,     ///< as norm_backward, and mask ->
  affine_relu,            ///< x, scale, bias -> y
};

struct GraphSpec {
  Pattern pattern;
  Tensors tensors;  ///< May hold more than the pattern needs. The mask is implied.
  Dims padding, stride, dilation;
  /// The arithmetic that engines must keep to. Empty where no matrices are multiplied.
  std::optional<Precision> precision;
  std::string hint;  ///< Follows the reason, if there is no engine.
};

/// A GPU to plan for: a real one by its handle, or one that is only described.
struct PlanTarget {
  cudnnHandle_t handle = nullptr;
  std::string description;  ///< cuDNN's JSON form.
  int capability = 0;       ///< Of the described GPU: 75 for 7.5.
  int64_t free_bytes = 0;   ///< Before the tensors are allocated. The workspace must fit too.
  bool has_driver = true;
};

/// The graph has only engines that are compiled at run time, and there is no driver to load them.
struct NeedsDriver : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The first engine in cuDNN's ranking that keeps to the precision and can be built.
class CudnnPlan {
 public:
  /// The addresses of the graph's tensors, by UID.
  using Arguments = std::unordered_map<int64_t, void*>;

  /// Throws Unsupported, with the reason, if there is no such engine; or NeedsDriver.
  CudnnPlan(const GraphSpec& spec, const PlanTarget& target);
  CudnnPlan(CudnnPlan&&) noexcept;
  ~CudnnPlan();

  [[nodiscard]] const KernelInfo& info() const;
  [[nodiscard]] Arguments arguments(const Addresses& addresses) const;
  void execute(cudnnHandle_t handle, Arguments& arguments, void* workspace) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ridgebench::cuda
