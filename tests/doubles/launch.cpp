// Launches of the project's own kernels. Each gets its arguments with host addresses swapped in.

#include <cuda_runtime_api.h>

#include <span>
#include <string_view>

#include "tests/doubles/device.hpp"
#include "tests/doubles/host_kernels.hpp"
#include "tests/doubles/memory.hpp"
#include "tests/doubles/settings.hpp"
#include "tests/doubles/stream.hpp"
#include "tests/doubles/violation.hpp"

namespace ridgebench::doubles {
namespace {

/// Called when the launch's turn comes. Returns what each thread does.
using Binding = std::function<std::function<void()>()>;

std::map<const void*, std::string_view>& kernel_names() {
  // Kernels register during static initialisation.
  static std::map<const void*, std::string_view> names;
  return names;
}

std::string_view name_of(const void* stub) {
  require(kernel_names().contains(stub), "the function is no kernel");
  return kernel_names().at(stub);
}

Binding bind_arguments(cuda::FillArguments given, Operands operands) {
  const int64_t size = size_of(given.type);
  const Buffer data = operands.output("data", given.data, (given.first + given.count) * size, size);
  return [=] {
    auto own = given;
    own.data = data.host();
    return [own] { cuda::ridgebench_fill(own); };
  };
}

Binding bind_arguments(cuda::GatherArguments given, Operands operands) {
  const int64_t size = size_of(given.type);
  const Buffer data = operands.input("data", given.data, size, size);
  const Buffer offsets = operands.input("offsets", given.offsets, given.count * 8, 8);
  const Buffer values = operands.output("values", given.values, given.count * 4, 4);
  return [=] {
    auto own = given;
    own.offsets = reinterpret_cast<const int64_t*>(offsets.host());
    own.values = reinterpret_cast<float*>(values.host());
    Buffer reached = data;
    for (const int64_t offset : std::span(own.offsets, own.count)) {
      require(offset >= 0, "an offset is {}", offset);
      reached.bytes = std::max(reached.bytes, (offset + 1) * size);
    }
    own.data = reached.host();
    return [own] { cuda::ridgebench_gather(own); };
  };
}

Binding bind_arguments(cuda::CountArguments given, Operands operands) {
  const int64_t size = size_of(given.type);
  const Buffer data = operands.input("data", given.data, given.count * size, size);
  const Buffer total = operands.output("total", given.total, 8, 8);
  return [=] {
    auto own = given;
    own.data = data.host();
    own.total = reinterpret_cast<unsigned long long*>(total.host());
    return [own] { cuda::ridgebench_count_non_finite(own); };
  };
}

Binding bind_kernel(std::string_view name, const void* argument, const Operands& operands) {
  if (name == "ridgebench_fill") {
    return bind_arguments(*static_cast<const cuda::FillArguments*>(argument), operands);
  }
  if (name == "ridgebench_gather") {
    return bind_arguments(*static_cast<const cuda::GatherArguments*>(argument), operands);
  }
  if (name == "ridgebench_count_non_finite") {
    return bind_arguments(*static_cast<const cuda::CountArguments*>(argument), operands);
  }
  require(name == "ridgebench_hold", "the doubles have no kernel {}", name);
  return [given = *static_cast<const cuda::HoldArguments*>(argument)] {
    return [given] { cuda::ridgebench_hold(given); };
  };
}

}  // namespace

extern "C" {

// NOLINTNEXTLINE(readability-identifier-naming,bugprone-reserved-identifier): nvcc emits the call.
void __cudaRegisterFunction(void** /*binary*/, const char* stub, char* /*function*/,
                            const char* name, int /*thread_limit*/, uint3* /*thread*/,
                            uint3* /*block*/, dim3* /*threads*/, dim3* /*blocks*/, int* /*warp*/) {
  kernel_names()[stub] = name;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* stub) {
  const Call call;
  name_of(stub);
  if (is_injected(Fault::no_kernel_image)) return fail(cudaErrorNoKernelImageForDevice);
  *attributes = {};
  return health();
}

cudaError_t cudaLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  const Call call;
  if (is_injected(Fault::no_kernel_image)) return fail(cudaErrorNoKernelImageForDevice);
  require_doubled(grid.y == 1 && grid.z == 1 && block.y == 1 && block.z == 1 && shared_bytes == 0,
                  "one-dimensional grids without shared memory");
  require(grid.x >= 1 && grid.x <= INT32_MAX && block.x >= 1 && block.x <= 1024,
          "no GPU runs {} blocks of {} threads", grid.x, block.x);
  const Binding binding = bind_kernel(name_of(stub), arguments[0], Operands(device_of(stream)));
  enqueue(stream, [=] { run_grid(grid.x, block.x, binding()); });
  return health();
}

}  // extern "C"
}  // namespace ridgebench::doubles
