#include "kernels/ops/batch_norm.hpp"

#include <cmath>

#include "kernels/cuda/batch_norm_legacy.hpp"
#include "kernels/cuda/graph_kernel.hpp"
#include "kernels/cuda/graphs.hpp"
#include "kernels/cuda/ops.hpp"
#include "kernels/ops/activations.hpp"

namespace ridgebench::cuda {
namespace {

struct TrainingLaunch final : Launch {
  void run() override { timed->run(); }
  void run_earlier_passes() override {
    if (forward) forward->run();
  }

  Memory mask;
  std::unique_ptr<Launch> forward;  ///< Backward only.
  std::unique_ptr<Launch> timed;
};

class TrainingGraph final : public Kernel {
 public:
  TrainingGraph(Gpu& gpu, Problem problem, const GraphSpec& spec) : gpu_(gpu), timed_(gpu, spec) {
    info = timed_.info;
    if (problem.op == &batch_norm_relu_op()) {
      // In NCHW cuDNN transposes every tensor, and sizes its copy of the mask at a byte each.
      const int64_t per_byte = problem.layout == Layout::nhwc ? 8 : 1;
      mask_bytes_ = round_up(divide_up(activation_elements(problem), per_byte), kAlignment);
      info.notes.emplace_back("ReLU's mask, a bit per element, goes from forward to backward");
    }
    if (problem.layout == Layout::nchw) {
      info.notes.emplace_back("includes cuDNN's conversions to NHWC and back");
    }
    if (problem.pass == Pass::backward) {
      problem.pass = Pass::forward;
      forward_.emplace(gpu, batch_norm_graph(problem));
      unread_y_ = gpu.allocate(activation_tensor(problem, "y", Role::output).bytes());
    }
  }

  std::unique_ptr<Launch> bind(const Addresses& given) override {
    auto launch = std::make_unique<TrainingLaunch>();
    launch->mask = gpu_.allocate(mask_bytes_);
    Addresses addresses = given;
    addresses.set("mask", launch->mask.get());
    launch->timed = timed_.bind(addresses);
    if (forward_) {
      addresses.set("y", unread_y_.get());
      launch->forward = forward_->bind(addresses);
    }
    return launch;
  }

 private:
  Gpu& gpu_;
  GraphKernel timed_;
  std::optional<GraphKernel> forward_;
  Memory unread_y_;
  int64_t mask_bytes_ = 0;
};

/// The statistics are constants here, so they fold into the weights, as in any inference engine.
class InferenceGraph final : public Kernel {
 public:
  InferenceGraph(Gpu& gpu, const GraphSpec& spec) : graph_(gpu, spec) {
    info = graph_.info;
    info.notes.emplace_back("mean and variance are folded into scale and bias beforehand");
    std::vector<float> scales;
    std::vector<float> biases;
    for (int64_t c = 0; c < find_tensor(spec.tensors, "scale").elements(); ++c) {
      const auto value = [&](const char* name) { return find_tensor(spec.tensors, name).at(c); };
      const double scale = value("scale") / std::sqrt(value("variance") + kBatchNormEpsilon);
      scales.push_back(static_cast<float>(scale));
      biases.push_back(static_cast<float>(value("bias") - value("mean") * scale));
    }
    scale_ = gpu.upload(scales);
    bias_ = gpu.upload(biases);
  }

  std::unique_ptr<Launch> bind(const Addresses& given) override {
    Addresses addresses = given;
    addresses.set("scale", scale_.get());
    addresses.set("bias", bias_.get());
    return graph_.bind(addresses);
  }

 private:
  GraphKernel graph_;
  Memory scale_, bias_;
};

}  // namespace

std::unique_ptr<Kernel> prepare_batch_norm(Gpu& gpu, const Problem& problem) {
  const std::optional<GraphSpec> spec = graph_of(problem);
  if (!spec) return prepare_legacy_batch_norm(gpu, problem);
  try {
    if (problem.pass == Pass::inference) return std::make_unique<InferenceGraph>(gpu, *spec);
    return std::make_unique<TrainingGraph>(gpu, problem, *spec);
  } catch (const Unsupported& refusal) {
    if (!has_legacy_call(problem)) throw;
    auto kernel = prepare_legacy_batch_norm(gpu, problem);
    kernel->info.notes.push_back(legacy_note(refusal));
    return kernel;
  }
}

}  // namespace ridgebench::cuda
