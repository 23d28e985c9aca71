#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>

namespace ridgebench {

/// `0.0123x`, `1.02x`, `60.0x`, `1234x`.
inline std::string ratio_text(double ratio) {
  constexpr double kMostDecimals = 9;
  const double decimals = ratio > 0 ? 2 - std::floor(std::log10(ratio * 1.0005)) : 0;
  return fmt::format("{:.{}f}x", ratio, static_cast<int>(std::clamp(decimals, 0.0, kMostDecimals)));
}

}  // namespace ridgebench
