#pragma once

#include "tests/conformance/workers.hpp"
#include "tests/support/paths.hpp"

namespace ridgebench::test {

/// Runs a command of `ridgebench` whose workers run over the doubles.
inline Results doubled_run(const Words& arguments, Variables variables = {}) {
  variables["RIDGEBENCH_WORKER_DIR"] = doubled_workers();
  // With the peaks given, none are measured.
  return run_for_results(Words{binary_dir() / "bin" / "ridgebench"} + arguments +
                             Words{"--backend=cuda", "--peak-tflops=1", "--peak-gb-per-s=1"},
                         variables);
}

}  // namespace ridgebench::test
