#pragma once

#include "kernels/core/op.hpp"

namespace ridgebench {

/// D = op(A) op(B), plus C if it accumulates. Tensors: a, b, c, d.
const Op& gemm_op();

/// Matrices are column-major, as in BLAS: op(A) is m x k, op(B) is k x n, C and D are m x n.
struct GemmShape {
  explicit GemmShape(const Problem& problem);

  int64_t m, n, k, batch;
  bool trans_a, trans_b, accumulate;
};

}  // namespace ridgebench
