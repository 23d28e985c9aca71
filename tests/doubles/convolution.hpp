#pragma once

#include "tests/doubles/array.hpp"

namespace ridgebench::doubles {

/// x is N, C and space; w is K, C / groups and space; y is N, K and space.
struct Convolution {
  Dims x, w, y;
  Dims pad, stride, dilation;
  bool flips_filter;

  void require_consistent() const;

  [[nodiscard]] Values forward(const Values& x_values, const Values& w_values) const;
  [[nodiscard]] Values backward_data(const Values& dy, const Values& w_values) const;
  [[nodiscard]] Values backward_filter(const Values& dy, const Values& x_values) const;
};

}  // namespace ridgebench::doubles
