#pragma once

#include "kernels/core/op.hpp"

namespace ridgebench {

/// Every rank's `receive` becomes the sum of all ranks' `send`.
const Op& all_reduce_op();

}  // namespace ridgebench
