#pragma once

#include "tests/conformance/workers.hpp"
#include "tests/support/paths.hpp"

namespace ridgebench::test {

/// Runs a command of `ridgebench` whose workers run over the doubles.
inline Results doubled_command(const Words& arguments, Variables variables = {}) {
  variables["RIDGEBENCH_WORKER_DIR"] = doubled_workers();
  return run_for_results(
      Words{binary_dir() / "bin" / "ridgebench"} + arguments + Words{"--backend=cuda"}, variables);
}

/// A brief `run`. With the peaks given, none are measured.
inline Results doubled_run(const Words& arguments, const Variables& variables = {}) {
  return doubled_command(
      Words{"run", "--min-time=0.002", "--peak-tflops=1", "--peak-gb-per-s=1"} + arguments,
      variables);
}

}  // namespace ridgebench::test
