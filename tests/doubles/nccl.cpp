// Ranks meet in shared memory, whether they are in one process or in several.

#include <fcntl.h>
#include <nccl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <span>
#include <string>
#include <thread>

#include "tests/doubles/array.hpp"
#include "tests/doubles/device.hpp"
#include "tests/doubles/settings.hpp"
#include "tests/doubles/stream.hpp"
#include "tests/doubles/violation.hpp"

namespace ridgebench::doubles {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kMostRanks = 16;
constexpr int64_t kChunkElements = 1 << 16;
constexpr std::string_view kIdPrefix = "/gpu-doubles-";

/// Only its own rank writes it. All zeros is the starting state.
struct Slot {
  std::atomic<bool> has_joined;
  int device;
  std::atomic<int64_t> chunks_posted, chunks_summed;
  int64_t elements;  ///< Of the whole call to which the posted chunk belongs.
  Type type;
  std::array<float, kChunkElements> chunk;
};
using Board = std::array<Slot, kMostRanks>;

struct Communicator {
  std::shared_ptr<Board> board;
  int rank, ranks, device;
  int ranks_in_process;
  bool is_aborted = false;

  [[nodiscard]] Slot& own() const { return board->at(rank); }
  [[nodiscard]] std::span<const Slot> slots() const { return std::span(*board).first(ranks); }
};

/// One rank's part in one call.
struct AllReduce {
  std::shared_ptr<Communicator> communicator;
  cudaStream_t stream;
  Type type;
  int64_t elements;
  Buffer send, receive;
  int64_t elements_done = 0;

  Progress operator()() {
    if (communicator->is_aborted) return Progress::done;
    if (is_injected(Fault::hung_collective, elements)) return Progress::hung;
    Slot& own = communicator->own();
    for (; elements_done < elements; elements_done += kChunkElements) {
      const int64_t turn = own.chunks_summed;
      if (own.chunks_posted == turn) {
        if (!all_reached(&Slot::chunks_summed, turn)) return Progress::waiting;
        post(own);
      }
      if (!all_reached(&Slot::chunks_posted, turn + 1)) return Progress::waiting;
      sum();
      ++own.chunks_summed;
    }
    return Progress::done;
  }

  [[nodiscard]] bool all_reached(std::atomic<int64_t> Slot::* counter, int64_t count) const {
    return std::ranges::all_of(communicator->slots(),
                               [&](const Slot& slot) { return slot.*counter >= count; });
  }

  [[nodiscard]] Array chunk_of(const Buffer& whole) const {
    const Shape shape = Shape::dense(type, {std::min(kChunkElements, elements - elements_done)});
    const auto* first = static_cast<const char*>(whole.address) + elements_done * bits_of(type) / 8;
    return {shape, {whole.name, first, shape.bytes()}};
  }

  void post(Slot& own) const {
    std::ranges::transform(chunk_of(send).read(), own.chunk.begin(),
                           [](double value) { return static_cast<float>(value); });
    own.elements = elements;
    own.type = type;
    ++own.chunks_posted;
  }

  void sum() const {
    const Array to = chunk_of(receive);
    Values sums(to.shape.elements());
    for (const Slot& slot : communicator->slots()) {
      require(slot.elements == elements && slot.type == type,
              "the ranks disagree on the count or the type");
      // A ring passes each partial sum on in the buffers' type.
      for (size_t i = 0; i < sums.size(); ++i) sums[i] = rounded(sums[i] + slot.chunk[i], type);
    }
    to.write(sums);
  }
};

Handles<ncclComm_t, Communicator> communicators("NCCL communicator");
int group_depth = 0;
std::vector<AllReduce> grouped;
const char* last_error = "";

/// `file` is -1 for a board that only this process sees.
std::shared_ptr<Board> map_board(int file) {
  void* address = mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE,
                       file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, file, 0);
  require(address != MAP_FAILED, "cannot map shared memory");
  return {static_cast<Board*>(address), [](Board* board) { munmap(board, sizeof(Board)); }};
}

std::shared_ptr<Board> open_board(const std::string& name) {
  const int file = shm_open(name.c_str(), O_RDWR | O_CREAT, S_IRUSR | S_IWUSR);
  require(file >= 0 && ftruncate(file, sizeof(Board)) == 0, "cannot open shared memory");
  std::shared_ptr<Board> board = map_board(file);
  close(file);
  return board;
}

void join(const Communicator& communicator) {
  require_doubled(communicator.ranks <= kMostRanks, "cliques of up to 16 ranks");
  require(communicator.rank >= 0 && communicator.rank < communicator.ranks, "rank {} of {}",
          communicator.rank, communicator.ranks);
  require(communicator.device >= 0 && communicator.device < device_count(), "there is no device {}",
          communicator.device);
  communicator.own().device = communicator.device;
  require(!communicator.own().has_joined.exchange(true), "two processes are rank {}",
          communicator.rank);
}

ncclResult_t refuse(ncclResult_t status, const char* reason) {
  last_error = reason;
  return status;
}

ncclResult_t check_devices(std::span<const Slot> slots) {
  for (const Slot& slot : slots) {
    if (std::ranges::count(slots, slot.device, &Slot::device) > 1) {
      return refuse(ncclInvalidUsage, "Duplicate GPU detected");
    }
  }
  return ncclSuccess;
}

/// A lone call may block until its peers make theirs, which the same thread then never would.
void launch(const std::vector<AllReduce>& calls) {
  for (const AllReduce& one : calls) {
    int64_t by_rank = 0;
    int64_t by_clique = 0;
    for (const AllReduce& other : calls) {
      by_rank += other.communicator == one.communicator ? 1 : 0;
      by_clique += other.communicator->board == one.communicator->board ? 1 : 0;
    }
    require(by_clique == by_rank * one.communicator->ranks_in_process,
            "a thread must call all of its ranks within one group");
    enqueue_collective(one.stream, one);
  }
}

}  // namespace

extern "C" {

const char* ncclGetLastError(ncclComm_t /*communicator*/) {
  return last_error;
}

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  *id = {};
  fmt::format("{}{}-{}", kIdPrefix, getpid(), Clock::now().time_since_epoch().count())
      .copy(id->internal, sizeof id->internal - 1);
  return ncclSuccess;
}

ncclResult_t ncclCommInitAll(ncclComm_t* handles, int ranks, const int* devices) {
  const Call call;
  require_no_capture();
  const std::shared_ptr<Board> board = map_board(-1);
  std::vector<Communicator> all;
  for (int rank = 0; rank < ranks; ++rank) {
    all.push_back({board, rank, ranks, devices == nullptr ? rank : devices[rank], ranks});
    join(all.back());
  }
  const ncclResult_t status = check_devices(std::span(*board).first(ranks));
  if (status != ncclSuccess) return status;
  for (const Communicator& one : all) handles[one.rank] = communicators.add(one);
  return ncclSuccess;
}

ncclResult_t ncclCommInitRank(ncclComm_t* handle, int ranks, ncclUniqueId id, int rank) {
  const Call call;
  require_no_capture();
  require_doubled(group_depth == 0, "one rank to a process with this call");
  const std::string name(std::begin(id.internal), std::ranges::find(id.internal, '\0'));
  require(name.starts_with(kIdPrefix), "the id did not come from ncclGetUniqueId");
  const Communicator communicator{open_board(name), rank, ranks, current_device(), 1};
  join(communicator);
  const auto all_joined = [&] {
    return std::ranges::all_of(communicator.slots(),
                               [](const Slot& slot) { return slot.has_joined.load(); });
  };
  const Clock::time_point deadline = Clock::now() + std::chrono::minutes(1);
  while (!all_joined() && Clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  // Every rank has it mapped by now, so no later crash can leave it behind.
  shm_unlink(name.c_str());
  if (!all_joined()) return refuse(ncclSystemError, "a rank did not join within a minute");
  const ncclResult_t status = check_devices(communicator.slots());
  if (status == ncclSuccess) *handle = communicators.add(communicator);
  return status;
}

ncclResult_t ncclCommDestroy(ncclComm_t handle) {
  const Call call;
  wait_for_device(communicators.remove(handle)->device);
  return ncclSuccess;
}

ncclResult_t ncclCommAbort(ncclComm_t handle) {
  const Call call;
  communicators.remove(handle)->is_aborted = true;
  return ncclSuccess;
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t handle, ncclResult_t* error) {
  const Call call;
  static_cast<void>(communicators.at(handle));
  *error = ncclSuccess;
  return ncclSuccess;
}

ncclResult_t ncclGroupStart() {
  ++group_depth;
  return ncclSuccess;
}

ncclResult_t ncclGroupEnd() {
  const Call call;
  require(group_depth > 0, "no group was started");
  if (--group_depth == 0) launch(std::exchange(grouped, {}));
  return ncclSuccess;
}

ncclResult_t ncclAllReduce(const void* send, void* receive, size_t count, ncclDataType_t data_type,
                           ncclRedOp_t reduction, ncclComm_t handle, cudaStream_t stream) {
  const Call call;
  require_doubled(reduction == ncclSum && (data_type == ncclFloat32 || data_type == ncclFloat16 ||
                                           data_type == ncclBfloat16),
                  "sums of FP32, FP16 and BF16");
  AllReduce work{communicators.at(handle), stream, Type::f32, static_cast<int64_t>(count)};
  if (data_type != ncclFloat32) work.type = data_type == ncclFloat16 ? Type::f16 : Type::bf16;
  const int device = work.communicator->device;
  require(device_of(stream) == device, "the stream and the communicator are on two devices");
  const int64_t size = bits_of(work.type) / 8;
  Operands operands(device);
  work.receive = operands.output("the receive buffer", receive, work.elements * size, size);
  work.send = send == receive ? work.receive
                              : operands.input("the send buffer", send, work.elements * size, size);
  if (health() != cudaSuccess) return ncclUnhandledCudaError;
  if (group_depth > 0) {
    grouped.push_back(work);
  } else {
    launch({work});
  }
  return ncclSuccess;
}

}  // extern "C"
}  // namespace ridgebench::doubles
