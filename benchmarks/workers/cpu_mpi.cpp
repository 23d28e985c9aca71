#include "benchmarks/harness/worker.hpp"
#include "benchmarks/workers/mpi_group.hpp"
#include "kernels/cpu/mpi_backend.hpp"

int main(int argc, char** argv) {
  using namespace ridgebench;
  MpiGroup world;
  return worker_main(argc, argv, world,
                     [](Group& group, const Settings&) { return cpu::make_mpi_backend(group); });
}
