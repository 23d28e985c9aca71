#pragma once

#include <functional>
#include <string>

#include "kernels/core/op.hpp"

namespace ridgebench::test {

/// The problem that a well-formed case name describes. Its pairs may come in any order.
Problem problem_named(const std::string& name);

Tensors tensors_of(const Problem& problem);
Reference reference_of(const Problem& problem, const Numerics& numerics = {});
const ExpectedOutput& find_output(const Reference& reference, std::string_view tensor);

/// The largest error of `result` as a share of the tolerance: up to 1 passes.
double tolerance_used(const ExpectedOutput& expected,
                      const std::function<double(int64_t offset)>& result);
double tolerance_used_by_zeros(const ExpectedOutput& expected);

}  // namespace ridgebench::test
