// The project's own CUDA source, run on the host.

#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <vector>

#include "tests/doubles/host_kernels.hpp"

namespace ridgebench::test {
namespace {

using doubles::run_grid;

struct Grid {
  unsigned blocks, threads;
};

constexpr Fill kFill{.seed = 7, .scale = 0.5, .shift = 1, .gap = 0.25};
constexpr int64_t kMargin = 5;

/// Poisoned memory, as the backend allocates it.
class Elements {
 public:
  Elements(DataType type, int64_t count)
      : type_(type), bytes_(count * size_of(type), kPoisonByte) {}

  void* data() { return bytes_.data(); }
  [[nodiscard]] float at(int64_t index) const { return load(bytes_.data(), type_, index); }
  void set(int64_t index, float value) { store(data(), type_, index, value); }

 private:
  DataType type_;
  std::vector<uint8_t> bytes_;
};

/// Calls `check` with counts below, at and beyond the number of threads, and far from a multiple.
void for_every_shape(const std::function<void(DataType, Grid, int64_t)>& check) {
  for (const DataType type : {DataType::f32, DataType::f16, DataType::bf16}) {
    for (const Grid grid : {Grid{1, 1}, Grid{3, 7}, Grid{2, 256}}) {
      for (const int64_t count : {0, 1, 20, 21, 22, 511, 512, 513, 1543}) {
        SCOPED_TRACE(testing::Message() << count << " elements of type " << static_cast<int>(type)
                                        << " on " << grid.blocks << " x " << grid.threads);
        check(type, grid, count);
      }
    }
  }
}

TEST(OwnKernels, FillWritesItsRangeAndNothingElse) {
  for_every_shape([](DataType type, Grid grid, int64_t count) {
    Elements memory(type, count + 2 * kMargin);
    run_grid(grid.blocks, grid.threads,
             [&] { cuda::ridgebench_fill({memory.data(), type, kMargin, count, kFill}); });
    for (int64_t i = 0; i < kMargin; ++i) {
      ASSERT_TRUE(std::isnan(memory.at(i)) && std::isnan(memory.at(kMargin + count + i))) << i;
    }
    for (int64_t i = kMargin; i < kMargin + count; ++i) {
      ASSERT_EQ(memory.at(i), round_to(type, kFill.at(i))) << i;
    }
  });
}

TEST(OwnKernels, GatherReadsEachOffsetInItsOrder) {
  for_every_shape([](DataType type, Grid grid, int64_t count) {
    // Integers up to 256 are exact in every type.
    constexpr int64_t kValues = 251;
    Elements memory(type, kValues);
    for (int64_t i = 0; i < kValues; ++i) memory.set(i, static_cast<float>(i));
    std::vector<int64_t> offsets(count + kMargin);
    std::vector<float> expected(count + kMargin, -1);
    for (int64_t i = 0; i < count; ++i) {
      offsets[i] = (i + 1) * 97 % kValues;
      expected[i] = static_cast<float>(offsets[i]);
    }
    std::vector<float> values(count + kMargin, -1);
    run_grid(grid.blocks, grid.threads, [&] {
      cuda::ridgebench_gather({memory.data(), type, offsets.data(), count, values.data()});
    });
    EXPECT_EQ(values, expected);
  });
}

TEST(OwnKernels, CountFindsEveryNanAndInfinityUpToTheLastElement) {
  for_every_shape([](DataType type, Grid grid, int64_t count) {
    constexpr float kInfinity = std::numeric_limits<float>::infinity();
    Elements memory(type, count + kMargin);
    unsigned long long expected = 100;
    // Counted from the end, so that the last element is always one to find. 0 stays poisoned.
    for (int64_t i = 0; i < count; ++i) {
      const int64_t kind = (count - 1 - i) % 5;
      if (kind == 1) memory.set(i, i % 2 == 0 ? kInfinity : -kInfinity);
      if (kind > 1) memory.set(i, kind == 2 ? 60000 : 0);
      if (kind <= 1) ++expected;
    }
    unsigned long long total = 100;
    run_grid(grid.blocks, grid.threads,
             [&] { cuda::ridgebench_count_non_finite({memory.data(), type, count, &total}); });
    EXPECT_EQ(total, expected);
  });
}

TEST(OwnKernels, HoldEndsOnceItsCyclesHavePassed) {
  for (const int64_t cycles : {0, 200'001, 40'000'000}) {
    const int64_t start = doubles::read_cycle_counter();
    const int64_t tick = doubles::read_cycle_counter() - start;
    run_grid(1, 1, [&] { cuda::ridgebench_hold({cycles}); });
    const int64_t passed = doubles::read_cycle_counter() - start;
    EXPECT_GE(passed, cycles);
    EXPECT_LE(passed, cycles + 4 * tick);
  }
}

}  // namespace
}  // namespace ridgebench::test
