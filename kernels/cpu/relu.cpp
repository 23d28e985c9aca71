#include "kernels/cpu/onednn.hpp"
#include "kernels/ops/activations.hpp"

namespace ridgebench::cpu {
namespace {

class ReluKernel final : public Kernel {
 public:
  ReluKernel(Context& context, const Problem& problem)
      : context_(context),
        format_(activation_format(activation_tensor(problem, "x", Role::input), problem.layout)) {
    constexpr auto kRelu = dnnl::algorithm::eltwise_relu;
    const dnnl::eltwise_forward::primitive_desc forward(context.engine,
                                                        problem.pass == Pass::inference
                                                            ? dnnl::prop_kind::forward_inference
                                                            : dnnl::prop_kind::forward_training,
                                                        kRelu, format_, format_, 0.0F);
    dnnl::primitive_desc descriptor = forward;
    if (problem.pass == Pass::backward) {
      descriptor = dnnl::eltwise_backward::primitive_desc(context.engine, kRelu, format_, format_,
                                                          format_, 0.0F, forward);
    }
    info = choose_implementation(descriptor, problem.precision);
    primitive_ = dnnl::primitive(descriptor);
  }

  std::unique_ptr<Launch> bind(const Addresses& addresses) override {
    auto launch = std::make_unique<Pipeline>(context_);
    Arguments arguments;
    for (const auto& [argument, name] : {std::pair{DNNL_ARG_SRC, "x"},
                                         {DNNL_ARG_DST, "y"},
                                         {DNNL_ARG_DIFF_DST, "dy"},
                                         {DNNL_ARG_DIFF_SRC, "dx"}}) {
      if (void* data = addresses.find(name)) arguments[argument] = launch->wrap(format_, data);
    }
    launch->add(Stage::timed, primitive_, std::move(arguments));
    return launch;
  }

 private:
  Context& context_;
  Format format_;
  dnnl::primitive primitive_;
};

}  // namespace

std::unique_ptr<Kernel> prepare_relu(Context& context, const Problem& problem) {
  return std::make_unique<ReluKernel>(context, problem);
}

}  // namespace ridgebench::cpu
