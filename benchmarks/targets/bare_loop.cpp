// bare_loop M N K SECONDS: the median microseconds of oneDNN's FP32 GEMM in a plain warm loop.
// It shares no code with the harness, whose times are checked against it.

#include <dnnl.hpp>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <random>
#include <string>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;
using Floats = std::unique_ptr<float, decltype(&std::free)>;

/// The harness leaves 256 bytes before each tensor.
constexpr int64_t kGap = 64;

/// One allocation for all operands, on huge pages if it fills one, as the harness makes it.
Floats random_floats(int64_t count) {
  constexpr size_t kHugePage = size_t{2} << 20U;
  const size_t bytes = count * sizeof(float);
  const size_t alignment = bytes < kHugePage ? kGap * sizeof(float) : kHugePage;
  const size_t rounded = (bytes + alignment - 1) / alignment * alignment;
  Floats floats(static_cast<float*>(std::aligned_alloc(alignment, rounded)), std::free);
  if (!floats) throw std::bad_alloc();
  // A system without them refuses, here as there.
  if (alignment == kHugePage) static_cast<void>(madvise(floats.get(), rounded, MADV_HUGEPAGE));
  std::minstd_rand generator(std::random_device{}());
  std::uniform_real_distribution<float> uniform(-1, 1);
  std::generate_n(floats.get(), count, [&] { return uniform(generator); });
  return floats;
}

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// The seconds per call, from batches of `calls` that go on for `seconds`.
template <class Call>
double median_seconds(const Call& call, int calls, double seconds) {
  std::vector<double> samples;
  for (const auto begin = Clock::now(); samples.empty() || seconds_since(begin) < seconds;) {
    const auto start = Clock::now();
    for (int i = 0; i < calls; ++i) call();
    samples.push_back(seconds_since(start) / calls);
  }
  std::ranges::sort(samples);
  return (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

double time_gemm(int64_t m, int64_t n, int64_t k, double seconds) {
  const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  dnnl::stream stream(engine);
  const Floats floats = random_floats(m * k + k * n + m * n + 6 * kGap);
  float* next = floats.get();
  const auto matrix = [&](int64_t rows, int64_t columns) {
    float* data = next + kGap;
    next = data + (rows * columns + kGap - 1) / kGap * kGap;
    return dnnl::memory(
        {{rows, columns}, dnnl::memory::data_type::f32, dnnl::memory::format_tag::ab}, engine,
        data);
  };
  // Column-major D = AB is row-major D' = B'A'.
  const dnnl::memory a = matrix(k, m);
  const dnnl::memory b = matrix(n, k);
  const dnnl::memory d = matrix(n, m);
  const dnnl::matmul matmul(
      dnnl::matmul::primitive_desc(engine, b.get_desc(), a.get_desc(), d.get_desc()));
  const std::array<dnnl_exec_arg_t, 3> arguments = {
      {{DNNL_ARG_SRC, b.get()}, {DNNL_ARG_WEIGHTS, a.get()}, {DNNL_ARG_DST, d.get()}}};
  const auto call = [&] {
    dnnl::error::wrap_c_api(
        dnnl_primitive_execute(matmul.get(), stream.get(), static_cast<int>(arguments.size()),
                               arguments.data()),
        "could not execute the GEMM");
    stream.wait();
  };
  constexpr double kBatchSeconds = 2e-3;
  const double warm_up = median_seconds(call, 1, seconds / 2);
  return median_seconds(call, static_cast<int>(std::ceil(kBatchSeconds / warm_up)), seconds);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 5) throw std::invalid_argument("usage: bare_loop M N K SECONDS");
    const auto size = [&](int index) {
      const int value = std::stoi(argv[index]);
      if (value < 1) throw std::invalid_argument("M, N and K must be at least 1");
      return value;
    };
    std::cout << 1e6 * time_gemm(size(1), size(2), size(3), std::stod(argv[4])) << '\n';
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
