#include "benchmarks/workers/mpi_group.hpp"

#include <cstdio>
#include <numeric>

#include "benchmarks/harness/watchdog.hpp"

namespace ridgebench {
namespace {

/// Ranks that cannot talk cannot agree to give up either, so a failure ends them all.
void require(int status) {
  if (status == MPI_SUCCESS) return;
  std::fprintf(stderr, "an MPI call between the ranks failed with code %d\n", status);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

}  // namespace

MpiGroup::MpiGroup() {
  // References and NCCL start threads, but only this one calls MPI.
  int provided = 0;
  require(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided));
  require(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
  require(MPI_Comm_dup(MPI_COMM_WORLD, &own_));
  require(MPI_Comm_rank(MPI_COMM_WORLD, &rank_));
  require(MPI_Comm_size(MPI_COMM_WORLD, &size_));
  MPI_Comm host = MPI_COMM_NULL;
  require(MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &host));
  require(MPI_Comm_rank(host, &rank_on_host_));
  require(MPI_Comm_size(host, &size_on_host_));
  require(MPI_Comm_free(&host));
}

MpiGroup::~MpiGroup() {
  constexpr double kSeconds = 60;
  const Watchdog watchdog(kSeconds, [] { std::fputs("the ranks did not end together\n", stderr); });
  require(MPI_Comm_free(&own_));
  require(MPI_Finalize());
}

double MpiGroup::max(double value) {
  double largest = 0;
  require(MPI_Allreduce(&value, &largest, 1, MPI_DOUBLE, MPI_MAX, own_));
  return largest;
}

void MpiGroup::broadcast(std::string& bytes, int root) {
  int size = static_cast<int>(bytes.size());
  require(MPI_Bcast(&size, 1, MPI_INT, root, own_));
  bytes.resize(size);
  require(MPI_Bcast(bytes.data(), size, MPI_BYTE, root, own_));
}

std::vector<std::string> MpiGroup::gather(const std::string& own) {
  const int size = static_cast<int>(own.size());
  std::vector<int> sizes(size_);
  require(MPI_Allgather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, own_));
  std::vector<int> starts(size_);
  std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), 0);
  std::string bytes(starts.back() + sizes.back(), '\0');
  require(MPI_Allgatherv(own.data(), size, MPI_BYTE, bytes.data(), sizes.data(), starts.data(),
                         MPI_BYTE, own_));
  std::vector<std::string> all(size_);
  for (int rank = 0; rank < size_; ++rank) all[rank] = bytes.substr(starts[rank], sizes[rank]);
  return all;
}

}  // namespace ridgebench
