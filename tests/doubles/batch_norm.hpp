#pragma once

#include "tests/doubles/array.hpp"

namespace ridgebench::doubles {

/// Spatial batch normalisation of images of N, C and space.
class BatchNorm {
 public:
  struct Statistics {
    Values mean;
    Values inv_std;  ///< What cuDNN calls the inverse variance: 1 / sqrt(variance + epsilon).
  };
  struct Gradients {
    Values dx, dscale, dbias;
  };

  explicit BatchNorm(const Shape& x);

  void require_like_x(const char* name, const Shape& shape) const;
  /// FP32, 1 x C x 1 x 1.
  void require_per_channel(const char* name, const Shape& shape) const;

  static Statistics statistics(Values mean, Values variance, double epsilon);
  [[nodiscard]] Statistics measure(const Values& x, double epsilon) const;
  [[nodiscard]] Values forward(const Values& x, const Statistics& statistics, const Values& scale,
                               const Values& bias) const;
  [[nodiscard]] Gradients backward(const Values& x, const Statistics& statistics,
                                   const Values& scale, const Values& dy) const;

 private:
  [[nodiscard]] size_t channel_of(size_t element) const { return element / plane_ % channels_; }

  Dims dims_;
  size_t channels_, plane_;
  double per_channel_;
};

}  // namespace ridgebench::doubles
