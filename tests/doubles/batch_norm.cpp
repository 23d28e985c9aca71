#include "tests/doubles/batch_norm.hpp"

#include <cmath>

#include "tests/doubles/violation.hpp"

namespace ridgebench::doubles {

BatchNorm::BatchNorm(const Shape& x) : dims_(x.dims) {
  require(dims_.size() == 4 || dims_.size() == 5, "x has {} dimensions", dims_.size());
  channels_ = dims_[1];
  plane_ = x.elements() / dims_[0] / dims_[1];
  per_channel_ = static_cast<double>(dims_[0] * plane_);
}

void BatchNorm::require_like_x(const char* name, const Shape& shape) const {
  require(shape.dims == dims_, "the sizes of {} and x disagree", name);
}

void BatchNorm::require_per_channel(const char* name, const Shape& shape) const {
  Dims expected(dims_.size(), 1);
  expected[1] = dims_[1];
  require(shape.dims == expected && shape.type == Type::f32, "{} is not one FP32 value per channel",
          name);
}

BatchNorm::Statistics BatchNorm::statistics(Values mean, Values variance, double epsilon) {
  require(epsilon >= 0, "epsilon is {}", epsilon);
  for (double& value : variance) value = 1 / std::sqrt(value + epsilon);
  return {std::move(mean), std::move(variance)};
}

BatchNorm::Statistics BatchNorm::measure(const Values& x, double epsilon) const {
  Values mean(channels_);
  Values variance(channels_);
  for (size_t i = 0; i < x.size(); ++i) mean[channel_of(i)] += x[i] / per_channel_;
  for (size_t i = 0; i < x.size(); ++i) {
    const double deviation = x[i] - mean[channel_of(i)];
    variance[channel_of(i)] += deviation * deviation / per_channel_;
  }
  return statistics(std::move(mean), std::move(variance), epsilon);
}

Values BatchNorm::forward(const Values& x, const Statistics& statistics, const Values& scale,
                          const Values& bias) const {
  Values y(x.size());
  for (size_t i = 0; i < x.size(); ++i) {
    const size_t c = channel_of(i);
    y[i] = (x[i] - statistics.mean[c]) * statistics.inv_std[c] * scale[c] + bias[c];
  }
  return y;
}

BatchNorm::Gradients BatchNorm::backward(const Values& x, const Statistics& statistics,
                                         const Values& scale, const Values& dy) const {
  const Values normal = forward(x, statistics, Values(channels_, 1), Values(channels_));
  Gradients all{Values(x.size()), Values(channels_), Values(channels_)};
  for (size_t i = 0; i < x.size(); ++i) {
    all.dscale[channel_of(i)] += dy[i] * normal[i];
    all.dbias[channel_of(i)] += dy[i];
  }
  for (size_t i = 0; i < x.size(); ++i) {
    const size_t c = channel_of(i);
    const double through_statistics = (all.dbias[c] + normal[i] * all.dscale[c]) / per_channel_;
    all.dx[i] = scale[c] * statistics.inv_std[c] * (dy[i] - through_statistics);
  }
  return all;
}

}  // namespace ridgebench::doubles
