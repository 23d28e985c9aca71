#pragma once

#include <memory>

#include "kernels/core/backend.hpp"
#include "kernels/core/group.hpp"

namespace ridgebench::cuda {

/// Alone, the process drives every visible GPU; in a larger group, one. A collective that takes
/// longer than the deadline is aborted. Throws, with the cause, if no GPU works.
std::unique_ptr<Backend> make_backend(Group& group, double deadline_seconds);

}  // namespace ridgebench::cuda
