#include "tests/doubles/violation.hpp"

#include <cstdint>
#include <cstdio>
#include <cstdlib>

namespace ridgebench::doubles {
namespace {

/// Above every process's address space, and below the byte in which ARM keeps pointer tags.
constexpr uintptr_t kFirstUnreachable = 0x00D0'0000'0000'0000;

/// Outside every call, only the checks for leaks run.
const char* current_call = "at exit";
uintptr_t next_unreachable = kFirstUnreachable;

}  // namespace

Call::Call(const char* name) : outer_(std::exchange(current_call, name)) {}

Call::~Call() {
  current_call = outer_;
}

const char* Call::current() {
  return current_call;
}

void report_and_abort(fmt::string_view format, fmt::format_args arguments) {
  std::fprintf(stderr, "gpu doubles: %s: %s\n", current_call,
               fmt::vformat(format, arguments).c_str());
  std::abort();
}

std::byte* unreachable_address(size_t bytes) {
  // Odd multiples of 256, since cudaMalloc promises no more, with a gap after each.
  constexpr uintptr_t kStep = 512;
  const uintptr_t address = next_unreachable + kStep / 2;
  next_unreachable += (bytes / kStep + 2) * kStep;
  return reinterpret_cast<std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
}

bool is_unreachable(const void* address) {
  const auto value = reinterpret_cast<uintptr_t>(address);
  return value >= kFirstUnreachable && value < next_unreachable;
}

}  // namespace ridgebench::doubles
