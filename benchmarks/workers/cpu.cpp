#include "benchmarks/harness/worker.hpp"
#include "kernels/cpu/onednn_backend.hpp"

int main(int argc, char** argv) {
  using namespace ridgebench;
  Group alone;
  return worker_main(argc, argv, alone,
                     [](Group& group, const Settings&) { return cpu::make_onednn_backend(group); });
}
