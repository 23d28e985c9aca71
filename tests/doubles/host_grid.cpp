#include "tests/doubles/host_grid.hpp"

#include <ucontext.h>

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "tests/doubles/violation.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace ridgebench::doubles {
namespace {

constexpr unsigned kLanes = 32;
constexpr size_t kStackBytes = 64 << 10;

struct Context {
  /// Starts a fiber. Later switches are the compiler's own jumps, which make no system call.
  ucontext_t start{};
  bool has_started = false;
  std::array<void*, 5> resumption{};
  const void* stack = nullptr;
  size_t stack_bytes = 0;
};

/// Opaque to the optimiser, or ASan would take the frames that it leaves for dead.
[[gnu::noipa, gnu::no_sanitize_address]] void jump_to(Context& context) {
  if (context.has_started) __builtin_longjmp(context.resumption.data(), 1);
  setcontext(&context.start);
}

/// Returns once something switches back.
[[gnu::noipa]] void switch_context(Context& from, Context& to) {
#ifdef __SANITIZE_ADDRESS__
  void* fake_stack = nullptr;
#endif
  from.has_started = true;
  if (__builtin_setjmp(from.resumption.data()) == 0) {
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_start_switch_fiber(&fake_stack, to.stack, to.stack_bytes);
#endif
    jump_to(to);
  }
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
#endif
}

enum class Stop : uint8_t { shuffle, barrier, end };

struct Fiber {
  Context context;
  std::vector<std::byte> stack = std::vector<std::byte>(kStackBytes);
  Stop stop = Stop::end;
  float offered = 0;
};

Context scheduler;
/// Kept from grid to grid. A context cannot move.
std::vector<std::unique_ptr<Fiber>> fibers;
const std::function<void()>* cooperating_thread = nullptr;
/// What the running warp's lanes offered at their last shuffle.
std::array<float, kLanes> delivered;

void stop_at(Stop stop) {
  require(cooperating_thread != nullptr, "a kernel waits, and was not run as one that does");
  Fiber& fiber = *fibers[indices.thread.x];
  fiber.stop = stop;
  switch_context(fiber.context, scheduler);
}

void run_fiber() {
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_finish_switch_fiber(nullptr, &scheduler.stack, &scheduler.stack_bytes);
#endif
  for (;;) {
    (*cooperating_thread)();
    stop_at(Stop::end);
  }
}

void add_fiber() {
  Fiber& fiber = *fibers.emplace_back(std::make_unique<Fiber>());
  fiber.context.stack = fiber.stack.data();
  fiber.context.stack_bytes = kStackBytes;
  ucontext_t& registers = fiber.context.start;
  getcontext(&registers);
  registers.uc_stack = {.ss_sp = fiber.stack.data(), .ss_size = kStackBytes};
  makecontext(&registers, run_fiber, 0);
}

unsigned in_order(Order order, unsigned step, unsigned count) {
  return order == Order::ascending ? step : count - 1 - step;
}

/// Up to its next barrier, or its end.
Stop run_warp(unsigned warp, Order order) {
  const auto lane = [&](unsigned i) -> Fiber& { return *fibers[warp * kLanes + i]; };
  for (;;) {
    for (unsigned step = 0; step < kLanes; ++step) {
      indices.thread.x = warp * kLanes + in_order(order, step, kLanes);
      switch_context(scheduler, fibers[indices.thread.x]->context);
    }
    for (unsigned i = 0; i < kLanes; ++i) {
      require(lane(i).stop == lane(0).stop, "only some lanes reach a shuffle or a barrier");
      delivered.at(i) = lane(i).offered;
    }
    if (lane(0).stop != Stop::shuffle) return lane(0).stop;
  }
}

void run_block(unsigned warps, Order order) {
  for (Stop first = Stop::barrier; first != Stop::end;) {
    for (unsigned step = 0; step < warps; ++step) {
      const Stop stop = run_warp(in_order(order, step, warps), order);
      if (step == 0) first = stop;
      require(stop == first, "only some warps reach a barrier");
    }
  }
}

}  // namespace

Indices indices;

void run_grid(unsigned blocks, unsigned threads, const std::function<void()>& thread) {
  indices = {.grid_size = {blocks}, .block_size = {threads}};
  // Last block first, since a GPU promises no order.
  for (indices.block.x = blocks; indices.block.x-- > 0;) {
    for (indices.thread.x = 0; indices.thread.x < threads; ++indices.thread.x) thread();
  }
}

void run_cooperating_grid(unsigned blocks, unsigned threads, Order order,
                          const std::function<void()>& thread) {
  require_doubled(threads % kLanes == 0, "whole warps in kernels that wait");
  while (fibers.size() < threads) add_fiber();
  indices = {.grid_size = {blocks}, .block_size = {threads}};
  cooperating_thread = &thread;
  for (unsigned step = 0; step < blocks; ++step) {
    indices.block.x = in_order(order, step, blocks);
    run_block(threads / kLanes, order);
  }
  cooperating_thread = nullptr;
}

void wait_at_barrier() {
  stop_at(Stop::barrier);
}

float shuffle_xor(float value, int distance) {
  require(cooperating_thread != nullptr, "a kernel shuffles, and was not run as one that does");
  fibers[indices.thread.x]->offered = value;
  stop_at(Stop::shuffle);
  return delivered.at((indices.thread.x % kLanes) ^ static_cast<unsigned>(distance));
}

}  // namespace ridgebench::doubles
