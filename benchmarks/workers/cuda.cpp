#include "benchmarks/harness/worker.hpp"
#include "kernels/cuda/backend.hpp"
#ifdef RIDGEBENCH_MPI_RANKS
#include "benchmarks/workers/mpi_group.hpp"
#endif

int main(int argc, char** argv) {
  using namespace ridgebench;
#ifdef RIDGEBENCH_MPI_RANKS
  MpiGroup processes;
#else
  Group processes;
#endif
  return worker_main(argc, argv, processes, [](Group& group, const Settings& settings) {
    // Half, so that a hung collective is aborted here before the program kills the worker.
    return cuda::make_backend(group, settings.timeout_seconds / 2);
  });
}
