#pragma once

#include <functional>

#include "benchmarks/formats/record.hpp"
#include "kernels/core/group.hpp"

namespace ridgebench {

/// The status that an exception gives its case.
Status status_of(const std::exception& error);

/// Runs a step on every process of the group. If it throws on any, the same kind of exception is
/// thrown on all, so that none goes on into a collective alone.
void together(Group& group, const std::function<void()>& step);

/// Every process's text, in the order of their ranks.
std::vector<std::string> gather_all(Group& group, const std::string& own);

}  // namespace ridgebench
