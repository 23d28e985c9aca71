#include "kernels/ops/gemm.hpp"

#include "kernels/cpu/onednn.hpp"

namespace ridgebench::cpu {
namespace {

/// oneDNN is row-major, so it computes the transpose: D' = op(B)' op(A)'.
class GemmKernel final : public Kernel {
 public:
  GemmKernel(Context& context, const Problem& problem) : context_(context) {
    const GemmShape shape(problem);
    const auto matrix = [&](int64_t rows, int64_t columns, bool transposed) -> Format {
      const auto type = onednn_type(problem.storage());
      if (shape.batch == 1) return {{rows, columns}, type, transposed ? Tag::ba : Tag::ab};
      return {{shape.batch, rows, columns}, type, transposed ? Tag::acb : Tag::abc};
    };
    const Format d = matrix(shape.n, shape.m, false);
    dnnl::primitive_attr attributes = strict_attributes();
    if (shape.accumulate) {
      // The sum post-op would add into D, and each launch must compute the same.
      dnnl::post_ops then;
      then.append_binary(dnnl::algorithm::binary_add, d);
      attributes.set_post_ops(then);
    }
    descriptor_ = {context.engine, matrix(shape.n, shape.k, shape.trans_b),
                   matrix(shape.k, shape.m, shape.trans_a), d, attributes};
    info = choose_implementation(descriptor_, problem.precision);
    primitive_ = descriptor_;
  }

  std::unique_ptr<Launch> bind(const Addresses& addresses) override {
    auto launch = std::make_unique<Pipeline>(context_);
    Arguments arguments = {
        {DNNL_ARG_SRC, launch->wrap(descriptor_.src_desc(), addresses.at("b"))},
        {DNNL_ARG_WEIGHTS, launch->wrap(descriptor_.weights_desc(), addresses.at("a"))},
        {DNNL_ARG_DST, launch->wrap(descriptor_.dst_desc(), addresses.at("d"))}};
    if (void* c = addresses.find("c")) {
      arguments[DNNL_ARG_ATTR_MULTIPLE_POST_OP(0) | DNNL_ARG_SRC_1] =
          launch->wrap(descriptor_.dst_desc(), c);
    }
    launch->add(Stage::timed, primitive_, std::move(arguments));
    return launch;
  }

 private:
  Context& context_;
  dnnl::matmul::primitive_desc descriptor_;
  dnnl::matmul primitive_;
};

}  // namespace

std::unique_ptr<Kernel> prepare_gemm(Context& context, const Problem& problem) {
  return std::make_unique<GemmKernel>(context, problem);
}

}  // namespace ridgebench::cpu
