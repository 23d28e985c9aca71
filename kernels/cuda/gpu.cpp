#include "kernels/cuda/gpu.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "kernels/core/checked.hpp"
#include "kernels/cuda/own_kernels.hpp"

namespace ridgebench::cuda {
namespace {

constexpr int64_t kThreadsPerBlock = 256;
constexpr int64_t kBlocksPerMultiprocessor = 8;
constexpr int64_t kCyclesPerMicrosecond = 2000;

void require_kernel_image(const cudaDeviceProp& properties) {
  cudaFuncAttributes attributes{};
  const cudaError_t status =
      cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(ridgebench_fill));
  if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction) {
    throw std::runtime_error(fmt::format(
        "{} is sm_{}{}, and this build is for {}: build again with CMAKE_CUDA_ARCHITECTURES={}{}",
        properties.name, properties.major, properties.minor, RIDGEBENCH_CUDA_ARCHITECTURES,
        properties.major, properties.minor));
  }
  check(status, "cudaFuncGetAttributes");
}

}  // namespace

void check(cublasStatus_t status, std::string_view call) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw_status(call, cublasLtGetStatusName(status),
               status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH);
}

Gpu::Gpu(int ordinal) : ordinal_(ordinal) {
  select();
  RIDGEBENCH_CHECK(cudaGetDeviceProperties(&properties_, ordinal));
  require_kernel_image(properties_);
  RIDGEBENCH_CHECK(cudaStreamCreateWithFlags(Into(stream_), cudaStreamNonBlocking));
  counter_ = allocate(sizeof(unsigned long long));
}

void Gpu::select() const {
  RIDGEBENCH_CHECK(cudaSetDevice(ordinal_));
}

void Gpu::synchronize() const {
  select();
  RIDGEBENCH_CHECK(cudaStreamSynchronize(stream()));
}

cudnnHandle_t Gpu::cudnn() {
  if (!cudnn_) {
    select();
    CudnnHandle handle;
    RIDGEBENCH_CHECK(cudnnCreate(Into(handle)));
    RIDGEBENCH_CHECK(cudnnSetStream(handle.get(), stream()));
    cudnn_ = std::move(handle);
  }
  return cudnn_.get();
}

cublasLtHandle_t Gpu::cublas() {
  if (!cublas_) {
    select();
    RIDGEBENCH_CHECK(cublasLtCreate(Into(cublas_)));
  }
  return cublas_.get();
}

int64_t Gpu::free_bytes() const {
  select();
  size_t free = 0;
  size_t total = 0;
  RIDGEBENCH_CHECK(cudaMemGetInfo(&free, &total));
  return static_cast<int64_t>(free);
}

Memory Gpu::allocate(int64_t bytes) const {
  if (bytes == 0) return {};
  select();
  void* data = nullptr;
  const cudaError_t status = cudaMalloc(&data, bytes);
  if (status == cudaErrorMemoryAllocation) {
    static_cast<void>(cudaGetLastError());
    throw Unsupported(memory_shortage(bytes, free_bytes()));
  }
  check(status, "cudaMalloc");
  Memory memory(static_cast<std::byte*>(data), Release<cudaFree>());
  set_bytes(data, kPoisonByte, bytes);
  return memory;
}

void Gpu::set_bytes(void* data, uint8_t value, int64_t bytes) const {
  if (bytes == 0) return;
  select();
  RIDGEBENCH_CHECK(cudaMemsetAsync(data, value, bytes, stream()));
}

void Gpu::copy(void* to, const void* from, int64_t bytes) const {
  select();
  RIDGEBENCH_CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream()));
}

void Gpu::transfer(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) const {
  if (bytes == 0) return;
  select();
  RIDGEBENCH_CHECK(cudaMemcpyAsync(to, from, bytes, kind, stream()));
  synchronize();
}

template <class Arguments>
void Gpu::launch(void (*kernel)(Arguments), int64_t items, Arguments arguments) const {
  if (items == 0) return;
  select();
  const auto blocks =
      static_cast<unsigned>(std::min(divide_up(items, kThreadsPerBlock),
                                     kBlocksPerMultiprocessor * properties_.multiProcessorCount));
  const auto threads = static_cast<unsigned>(std::min(items, kThreadsPerBlock));
  std::array<void*, 1> parameters = {&arguments};
  RIDGEBENCH_CHECK(cudaLaunchKernel(reinterpret_cast<const void*>(kernel), dim3(blocks),
                                    dim3(threads), parameters.data(), 0, stream()));
}

void Gpu::fill(const View& view, const Fill& fill, ElementRange range) const {
  launch(ridgebench_fill, range.count, {view.data, view.type, range.first, range.count, fill});
}

std::vector<float> Gpu::gather(const View& view, std::span<const int64_t> offsets) const {
  const int64_t count = std::ssize(offsets);
  const Memory from = upload(std::vector(offsets.begin(), offsets.end()));
  const Memory values = allocate(count * size_of(DataType::f32));
  launch(ridgebench_gather, count,
         {view.data, view.type, reinterpret_cast<const int64_t*>(from.get()), count,
          reinterpret_cast<float*>(values.get())});
  return download<float>(values.get(), offsets.size());
}

int64_t Gpu::count_non_finite(const View& view) const {
  auto* total = reinterpret_cast<unsigned long long*>(counter_.get());
  set_bytes(total, 0, sizeof *total);
  launch(ridgebench_count_non_finite, view.elements, {view.data, view.type, view.elements, total});
  return download<int64_t>(total, 1).front();
}

void Gpu::hold(std::chrono::microseconds time) const {
  launch(ridgebench_hold, 1, {time.count() * kCyclesPerMicrosecond});
}

}  // namespace ridgebench::cuda
