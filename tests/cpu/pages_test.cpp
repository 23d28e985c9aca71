#include "kernels/cpu/pages.hpp"

#include <gmock/gmock.h>

#include <cstring>

namespace ridgebench::test {
namespace {

using cpu::Pages;

constexpr int64_t kPage = Pages::kHugePage;

TEST(Pages, ServeTheNextCaseFromWhatTheLastReleased) {
  Pages pages(true);
  Memory first = pages.take(3 * kPage - 1);
  const std::byte* start = first.get();
  EXPECT_EQ(reinterpret_cast<uintptr_t>(start) % kPage, 0U);
  std::memset(first.get(), 1, 3 * kPage);
  first.reset();
  EXPECT_EQ(pages.spare_bytes(), 3 * kPage);

  first = pages.take(kPage);
  Memory second = pages.take(kPage + 1);
  EXPECT_EQ(first.get(), start);
  EXPECT_EQ(second.get(), start + kPage);
  EXPECT_EQ(*second, std::byte{1});
  first.reset();
  second.reset();
  EXPECT_EQ(pages.spare_bytes(), 3 * kPage);
}

TEST(Pages, GiveUpWhatTheyKeepBeforeTheyGrow) {
  Pages pages(true);
  pages.take(2 * kPage).reset();
  const Memory larger = pages.take(3 * kPage);
  EXPECT_EQ(pages.spare_bytes(), 0);
  EXPECT_EQ(pages.take(int64_t{1} << 60U), nullptr);
}

TEST(Pages, KeepNothingUnlessAsked) {
  Pages pages(false);
  pages.take(kPage).reset();
  EXPECT_EQ(pages.spare_bytes(), 0);
}

}  // namespace
}  // namespace ridgebench::test
