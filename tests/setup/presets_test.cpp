#include <gtest/gtest.h>

#include "tests/setup/built_tree.hpp"
#include "tests/support/command.hpp"
#include "tests/support/paths.hpp"

namespace ridgebench::test {
namespace {

std::string as_here(const std::string& name) {
  return "-D" + name + "=" + cmake_setting(name);
}

/// A failed matcher would print megabytes of rules.
bool has(const std::string& rules, const std::string& text) {
  return rules.find(text) != std::string::npos;
}

/// Configures with the tests, as plain CMake does, and returns the rules of the build.
std::string configure(const std::string& preset, const std::vector<std::string>& options) {
  const Scratch scratch;
  std::vector<std::string> words = {cmake_setting("CMAKE_COMMAND"), "--preset", preset, "-GNinja"};
  words.insert(words.end(), {"-S", source_dir(), "-B", scratch.path(), "-DRIDGEBENCH_TESTS=ON"});
  words.insert(words.end(), {as_here("CMAKE_MAKE_PROGRAM"), as_here("CMAKE_CXX_COMPILER"),
                             as_here("CMAKE_PREFIX_PATH"), as_here("CMAKE_AR")});
  words.insert(words.end(), options.begin(), options.end());
  const Outcome outcome = run_program(words);
  EXPECT_EQ(outcome.exit_code, 0) << outcome;
  return contents_of(scratch.path() / "build.ninja");
}

TEST(Presets, CpuLeavesOutCuda) {
  const std::string rules = configure("cpu", {});
  EXPECT_TRUE(has(rules, "workers/cpu.cpp"));
  EXPECT_TRUE(has(rules, "workers/cpu_mpi.cpp"));
  EXPECT_FALSE(has(rules, "kernels/cuda/"));
}

TEST(Presets, CudaLinksItsCompilersOwnRuntimeAndNeitherOneDnnNorMpi) {
  if (!built_with_cuda()) GTEST_SKIP() << "this build has no CUDA";
  Scratch system;
  const std::string other_runtime = system.write("lib/libcudart.so", "");
  const std::string rules =
      configure("cuda", {as_here("CMAKE_CUDA_COMPILER"), as_here("CMAKE_CUDA_HOST_COMPILER"),
                         as_here("RIDGEBENCH_CUDA_PARTS"),
                         "-DCMAKE_SYSTEM_PREFIX_PATH=" + system.path().string()});
  EXPECT_TRUE(has(rules, "workers/cuda.cpp"));
  EXPECT_TRUE(has(rules, "libcudart.so"));
  EXPECT_FALSE(has(rules, other_runtime));
  EXPECT_FALSE(has(rules, "kernels/cpu/"));
  EXPECT_FALSE(has(rules, "mpi_group.cpp"));
}

}  // namespace
}  // namespace ridgebench::test
