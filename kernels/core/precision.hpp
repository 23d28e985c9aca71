#pragma once

#include <array>

#include "kernels/core/element.hpp"
#include "kernels/core/names.hpp"

namespace ridgebench {

/// A storage type together with the arithmetic that may be used on it.
enum class Precision : uint8_t { fp32, tf32, fp16_no_tc, fp16, bf16 };
template <>
inline constexpr auto kNames<Precision> =
    std::to_array<std::string_view>({"fp32", "tf32", "fp16_no_tc", "fp16", "bf16"});

constexpr DataType storage_of(Precision precision) {
  if (precision == Precision::fp32 || precision == Precision::tf32) return DataType::f32;
  return precision == Precision::bf16 ? DataType::bf16 : DataType::f16;
}

constexpr bool allows_tensor_cores(Precision precision) {
  return precision != Precision::fp32 && precision != Precision::fp16_no_tc;
}

}  // namespace ridgebench
