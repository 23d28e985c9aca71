#pragma once

#include <string_view>

namespace ridgebench::doubles {

/// A device's UUID as CUDA and NVML give it, but for the last byte, which is its ordinal.
inline constexpr std::string_view kUuidBytes =
    "\xd0\x0b\x1e\x04\x85\x06\xa7\x08\xc9\x0a\xeb\x0c\xfd\x0e\x0f";
inline constexpr std::string_view kUuidText = "GPU-d00b1e04-8506-a708-c90a-eb0cfd0e0f";

}  // namespace ridgebench::doubles
