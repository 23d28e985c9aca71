#include "kernels/ops/catalogue.hpp"

#include <algorithm>

#include "kernels/ops/all_reduce.hpp"
#include "kernels/ops/batch_norm.hpp"
#include "kernels/ops/conv.hpp"
#include "kernels/ops/gemm.hpp"
#include "kernels/ops/relu.hpp"
#include "kernels/ops/rnn.hpp"

namespace ridgebench {

const std::vector<const Op*>& all_ops() {
  static const std::vector<const Op*> ops = {
      &gemm_op(),       &conv_op(), &rnn_op(), &batch_norm_op(), &relu_op(), &batch_norm_relu_op(),
      &all_reduce_op(),
  };
  return ops;
}

const Op* find_op(std::string_view name) {
  const auto found = std::ranges::find(all_ops(), name, &Op::name);
  return found == all_ops().end() ? nullptr : *found;
}

}  // namespace ridgebench
