#pragma once

#include "kernels/core/op.hpp"

namespace ridgebench {

/// y = max(x, 0); backward, dx = dy where x > 0 and 0 elsewhere. Tensors: x, y; or x, dy, dx.
const Op& relu_op();

}  // namespace ridgebench
