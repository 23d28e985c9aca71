#include "kernels/ops/gemm.hpp"

#include "kernels/cpu/onednn.hpp"

namespace ridgebench::cpu {
namespace {

/// oneDNN is row-major, so it computes the transpose: D' = op(B)' op(A)'.
dnnl::primitive_desc describe(Context& context, const Problem& problem) {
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
  return dnnl::matmul::primitive_desc(context.engine, matrix(shape.n, shape.k, shape.trans_b),
                                      matrix(shape.k, shape.m, shape.trans_a), d, attributes);
}

class GemmKernel final : public Kernel {
 public:
  GemmKernel(Context& context, Problem problem, dnnl::primitive_desc descriptor)
      : context_(context), problem_(std::move(problem)), descriptor_(std::move(descriptor)) {
    info = choose_implementation(descriptor_, problem_.precision);
    primitive_ = dnnl::primitive(descriptor_);
  }

  std::vector<Candidate> alternatives() override {
    std::vector<Candidate> all;
    for (const std::string& name :
         usable_implementations(describe(context_, problem_), problem_.precision)) {
      all.emplace_back([this, name] {
        return std::make_unique<GemmKernel>(context_, problem_,
                                            advanced_to(describe(context_, problem_), name));
      });
    }
    return all;
  }

  std::unique_ptr<Launch> bind(const Addresses& addresses) override {
    auto launch = std::make_unique<Pipeline>(context_);
    Arguments arguments = {
        {DNNL_ARG_SRC, launch->wrap(descriptor_.src_desc(0), addresses.at("b"))},
        {DNNL_ARG_WEIGHTS, launch->wrap(descriptor_.weights_desc(0), addresses.at("a"))},
        {DNNL_ARG_DST, launch->wrap(descriptor_.dst_desc(0), addresses.at("d"))}};
    if (void* c = addresses.find("c")) {
      arguments[DNNL_ARG_ATTR_MULTIPLE_POST_OP(0) | DNNL_ARG_SRC_1] =
          launch->wrap(descriptor_.dst_desc(0), c);
    }
    launch->add(Stage::timed, primitive_, std::move(arguments));
    return launch;
  }

 private:
  Context& context_;
  Problem problem_;
  dnnl::primitive_desc descriptor_;
  dnnl::primitive primitive_;
};

}  // namespace

std::unique_ptr<Kernel> prepare_gemm(Context& context, const Problem& problem) {
  return std::make_unique<GemmKernel>(context, problem, describe(context, problem));
}

}  // namespace ridgebench::cpu
