#pragma once

#include "kernels/core/backend.hpp"
#include "kernels/core/group.hpp"

namespace ridgebench::cpu {

/// Every op but the collectives, on all cores.
std::unique_ptr<Backend> make_onednn_backend(Group& group);

}  // namespace ridgebench::cpu
