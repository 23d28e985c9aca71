#include "tests/doubles/convolution.hpp"

#include "tests/doubles/violation.hpp"

namespace ridgebench::doubles {
namespace {

/// The positions in x, w and y that one product joins.
struct Term {
  int64_t x, w, y;
};

/// Those within one image, one input channel and one filter.
std::vector<Term> spatial_terms(const Convolution& conv) {
  std::vector<Term> terms = {{0, 0, 0}};
  for (size_t axis = 0; axis < conv.pad.size(); ++axis) {
    const int64_t inputs = conv.x[axis + 2];
    const int64_t taps = conv.w[axis + 2];
    const int64_t outputs = conv.y[axis + 2];
    std::vector<Term> longer;
    for (const Term& outer : terms) {
      for (int64_t out = 0; out < outputs; ++out) {
        for (int64_t tap = 0; tap < taps; ++tap) {
          const int64_t reach = (conv.flips_filter ? taps - 1 - tap : tap) * conv.dilation[axis];
          const int64_t in = out * conv.stride[axis] + reach - conv.pad[axis];
          if (in < 0 || in >= inputs) continue;
          longer.push_back({outer.x * inputs + in, outer.w * taps + tap, outer.y * outputs + out});
        }
      }
    }
    terms = std::move(longer);
  }
  return terms;
}

template <class Visit>
void for_each_term(const Convolution& conv, Visit visit) {
  const std::vector<Term> terms = spatial_terms(conv);
  const auto plane = [](const Dims& dims) { return product(dims) / dims[0] / dims[1]; };
  const int64_t channels_per_group = conv.w[1];
  const int64_t filters_per_group = conv.w[0] / (conv.x[1] / channels_per_group);
  for (int64_t n = 0; n < conv.x[0]; ++n) {
    for (int64_t k = 0; k < conv.w[0]; ++k) {
      for (int64_t c = 0; c < channels_per_group; ++c) {
        const int64_t channel = k / filters_per_group * channels_per_group + c;
        const Term first{(n * conv.x[1] + channel) * plane(conv.x),
                         (k * channels_per_group + c) * plane(conv.w),
                         (n * conv.y[1] + k) * plane(conv.y)};
        for (const Term& term : terms) visit(first.x + term.x, first.w + term.w, first.y + term.y);
      }
    }
  }
}

}  // namespace

void Convolution::require_consistent() const {
  bool agree = x.size() == pad.size() + 2 && w.size() == x.size() && y.size() == x.size() &&
               y[0] == x[0] && y[1] == w[0] && x[1] % w[1] == 0 && w[0] % (x[1] / w[1]) == 0;
  for (size_t axis = 0; agree && axis < pad.size(); ++axis) {
    const int64_t span = (w[axis + 2] - 1) * dilation[axis] + 1;
    agree = y[axis + 2] == 1 + (x[axis + 2] + 2 * pad[axis] - span) / stride[axis];
  }
  require(agree, "the sizes of a convolution's tensors disagree");
}

Values Convolution::forward(const Values& x_values, const Values& w_values) const {
  Values sums(product(y));
  for_each_term(*this, [&](int64_t in, int64_t tap, int64_t out) {
    sums[out] += x_values[in] * w_values[tap];
  });
  return sums;
}

Values Convolution::backward_data(const Values& dy, const Values& w_values) const {
  Values sums(product(x));
  for_each_term(*this,
                [&](int64_t in, int64_t tap, int64_t out) { sums[in] += dy[out] * w_values[tap]; });
  return sums;
}

Values Convolution::backward_filter(const Values& dy, const Values& x_values) const {
  Values sums(product(w));
  for_each_term(*this,
                [&](int64_t in, int64_t tap, int64_t out) { sums[tap] += dy[out] * x_values[in]; });
  return sums;
}

}  // namespace ridgebench::doubles
