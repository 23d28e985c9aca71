#include "kernels/cpu/mpi_backend.hpp"

#include <fmt/format.h>
#include <mpi.h>

#include <array>
#include <utility>

#include "kernels/core/errors.hpp"
#include "kernels/cpu/host.hpp"
#include "kernels/cpu/host_backend.hpp"
#include "kernels/ops/all_reduce.hpp"

namespace ridgebench::cpu {
namespace {

void check(int status, std::string_view call) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  const bool known = MPI_Error_string(status, text.data(), &length) == MPI_SUCCESS;
  throw std::runtime_error(
      fmt::format("{}: {}", call, known ? text.data() : std::to_string(status)));
}

Device describe() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  check(MPI_Get_library_version(text.data(), &length), "MPI_Get_library_version");
  const std::string version = text.data();
  Device device = describe_host();
  device.precisions = {Precision::fp32};
  device.libraries["mpi"] = {version.substr(0, version.find_first_of(",\n")),
                             loaded_library_path("libmpi.so")};
  return device;
}

class AllReduceKernel final : public Kernel {
 public:
  AllReduceKernel(int elements, int rank) : elements_(elements), rank_(rank) {
    info.algorithm = "MPI_Allreduce";
    info.numerics.tensor_cores = false;
  }

  std::unique_ptr<Launch> bind(const Addresses& addresses) override {
    return make_launch(
        [this, send = addresses.at("send", rank_), receive = addresses.at("receive", rank_)] {
          check(MPI_Allreduce(send, receive, elements_, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD),
                "MPI_Allreduce");
        });
  }

 private:
  int elements_;
  int rank_;
};

class MpiBackend final : public HostBackend {
 public:
  explicit MpiBackend(Group& group) : HostBackend(group, describe()) {}

  std::unique_ptr<Kernel> prepare(const Problem& problem) override {
    if (problem.op != &all_reduce_op()) throw Unsupported("this worker runs only collectives");
    if (problem.ranks() != group().size()) {
      throw Unsupported(fmt::format("it needs `mpirun -n {}`", problem.ranks()));
    }
    if (problem.storage() != DataType::f32)
      throw Unsupported("MPI has no 16-bit floating-point type");
    const int64_t elements = problem.get("elements");
    if (!std::in_range<int>(elements)) throw Unsupported("MPI_Allreduce takes a 32-bit count");
    return std::make_unique<AllReduceKernel>(static_cast<int>(elements), group().rank());
  }
};

}  // namespace

std::unique_ptr<Backend> make_mpi_backend(Group& group) {
  return std::make_unique<MpiBackend>(group);
}

}  // namespace ridgebench::cpu
