#include "tests/doubles/array.hpp"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "tests/doubles/settings.hpp"
#include "tests/doubles/violation.hpp"

// The 16-bit conversions are NVIDIA's, so that they also check the project's own.

namespace ridgebench::doubles {
namespace {

template <class Element>
Element load(const std::byte* data, int64_t offset) {
  Element element{};
  std::memcpy(static_cast<void*>(&element), data + offset * sizeof element, sizeof element);
  return element;
}

template <class Element>
void store(std::byte* data, int64_t offset, Element element) {
  std::memcpy(data + offset * sizeof element, &element, sizeof element);
}

double load(const std::byte* data, Type type, int64_t offset) {
  if (type == Type::f16) return __half2float(load<__half>(data, offset));
  if (type == Type::bf16) return __bfloat162float(load<__nv_bfloat16>(data, offset));
  if (type == Type::bit) return std::to_integer<int>(data[offset / 8] >> offset % 8 & std::byte{1});
  return load<float>(data, offset);
}

void store(std::byte* data, Type type, int64_t offset, float value) {
  if (type == Type::f16) {
    store(data, offset, __float2half_rn(value));
  } else if (type == Type::bf16) {
    store(data, offset, __float2bfloat16_rn(value));
  } else if (type == Type::bit) {
    const std::byte bit = std::byte{1} << offset % 8;
    data[offset / 8] = value != 0 ? data[offset / 8] | bit : data[offset / 8] & ~bit;
  } else {
    store(data, offset, value);
  }
}

}  // namespace

Type tensor_core_operand() {
  return is_injected(Fault::broken_tensor_cores) ? Type::bit : Type::tf32;
}

int64_t bits_of(Type type) {
  if (type == Type::bit) return 1;
  return type == Type::f16 || type == Type::bf16 ? 16 : 32;
}

double rounded(double value, Type type) {
  const auto single = static_cast<float>(value);
  if (type == Type::f16) return __half2float(__float2half_rn(single));
  if (type == Type::bf16) return __bfloat162float(__float2bfloat16_rn(single));
  if (type == Type::tf32) return std::bit_cast<float>(std::bit_cast<uint32_t>(single) & ~0x1FFFU);
  if (type == Type::bit) return single != 0 ? 1 : 0;
  return single;
}

Values rounded(Values values, Type type) {
  for (double& value : values) value = rounded(value, type);
  return values;
}

int64_t product(const Dims& dims) {
  int64_t all = 1;
  for (const int64_t size : dims) all *= size;
  return all;
}

Dims row_major_strides(const Dims& dims) {
  Dims strides(dims.size(), 1);
  for (size_t axis = dims.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * dims[axis];
  return strides;
}

Dims offsets_of(const Dims& dims, const Dims& strides) {
  Dims offsets(product(dims));
  int64_t filled = 1;
  for (size_t axis = dims.size(); axis-- > 0;) {
    const int64_t inner = filled;
    filled *= dims[axis];
    for (int64_t i = inner; i < filled; ++i) offsets[i] = offsets[i - inner] + strides[axis];
  }
  return offsets;
}

Shape Shape::dense(Type type, const Dims& dims) {
  return {type, dims, row_major_strides(dims)};
}

int64_t Shape::bytes() const {
  std::vector<std::pair<int64_t, int64_t>> axes;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    require(dims[axis] > 0, "a tensor has a size of {}", dims[axis]);
    if (dims[axis] > 1) axes.emplace_back(strides[axis], dims[axis]);
  }
  std::ranges::sort(axes);
  int64_t extent = 1;
  for (const auto& [stride, size] : axes) {
    require(stride >= extent, "a stride of {} makes a tensor overlap itself", stride);
    extent += (size - 1) * stride;
  }
  return (extent * bits_of(type) + 7) / 8;
}

Array Array::input(Operands& operands, const char* name, const void* address, const Shape& shape,
                   int64_t alignment) {
  return {shape, operands.input(name, address, shape.bytes(), alignment)};
}

Array Array::output(Operands& operands, const char* name, const void* address, const Shape& shape,
                    int64_t alignment) {
  return {shape, operands.output(name, address, shape.bytes(), alignment)};
}

Values Array::read() const {
  Values values(shape.elements());
  const std::byte* data = buffer.host();
  if (data == nullptr) return values;
  for (size_t i = 0; const int64_t offset : offsets_of(shape.dims, shape.strides)) {
    values[i++] = load(data, shape.type, offset);
  }
  return values;
}

void Array::write(const Values& values, double alpha, double beta) const {
  std::byte* data = buffer.host();
  if (data == nullptr) return;
  for (size_t i = 0; const int64_t offset : offsets_of(shape.dims, shape.strides)) {
    const double kept = beta == 0 ? 0 : beta * load(data, shape.type, offset);
    store(data, shape.type, offset, static_cast<float>(alpha * values.at(i++) + kept));
  }
}

}  // namespace ridgebench::doubles
