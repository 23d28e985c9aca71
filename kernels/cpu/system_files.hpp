#pragma once

// Reads what Linux tells in /proc and /sys. A file that cannot be read gives an empty answer.

#include <cstdint>
#include <optional>
#include <string>

namespace ridgebench::cpu {

/// The rest of the first line that starts with `key`, after any colon.
std::string value_in(const std::string& file, std::string_view key = "");
std::optional<int64_t> number_in(const std::string& file, std::string_view key = "");

}  // namespace ridgebench::cpu
