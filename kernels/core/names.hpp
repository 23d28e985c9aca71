#pragma once

// An enum gets its names from a specialisation of kNames, in the order of its enumerators.

#include <cstddef>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

namespace ridgebench {

template <class Enum>
inline constexpr std::nullptr_t kNames{};

template <class Enum>
  requires std::is_enum_v<Enum>
constexpr std::string_view name_of(Enum value) {
  return kNames<Enum>.at(static_cast<size_t>(value));
}

template <class Enum>
constexpr std::optional<Enum> from_name(std::string_view name) {
  for (size_t i = 0; i < kNames<Enum>.size(); ++i) {
    if (kNames<Enum>[i] == name) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

template <class Enum>
std::vector<Enum> all_of() {
  std::vector<Enum> values;
  values.reserve(kNames<Enum>.size());
  for (size_t i = 0; i < kNames<Enum>.size(); ++i) values.push_back(static_cast<Enum>(i));
  return values;
}

}  // namespace ridgebench
