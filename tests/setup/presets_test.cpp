#include <gmock/gmock.h>

#include "tests/setup/built_tree.hpp"
#include "tests/support/command.hpp"
#include "tests/support/paths.hpp"

namespace ridgebench::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// Configures a preset with its tests, as plain CMake does, and returns the list of compilations.
std::string configure(const std::string& preset, const std::vector<std::string>& kept_settings) {
  const Scratch scratch;
  std::vector<std::string> words = {cmake_setting("CMAKE_COMMAND"), "--preset", preset, "-GNinja"};
  words.insert(words.end(), {"-S", source_dir(), "-B", scratch.path(), "-DRIDGEBENCH_TESTS=ON"});
  const auto keep = [&](const std::string& name) {
    words.push_back("-D" + name + "=" + cmake_setting(name));
  };
  for (const char* name : {"CMAKE_MAKE_PROGRAM", "CMAKE_CXX_COMPILER", "CMAKE_PREFIX_PATH"}) {
    keep(name);
  }
  std::ranges::for_each(kept_settings, keep);
  const Outcome outcome = run_program(words);
  EXPECT_EQ(outcome.exit_code, 0) << outcome;
  return contents_of(scratch.path() / "compile_commands.json");
}

TEST(Presets, CpuLeavesOutCuda) {
  EXPECT_TRUE(Value(configure("cpu", {}),
                    AllOf(HasSubstr("workers/cpu.cpp"), HasSubstr("workers/cpu_mpi.cpp"),
                          Not(HasSubstr("kernels/cuda/")))));
}

TEST(Presets, CudaLeavesOutOneDnnAndMpi) {
  if (!built_with_cuda()) GTEST_SKIP() << "this build has no CUDA";
  EXPECT_TRUE(Value(configure("cuda", {"CMAKE_CUDA_COMPILER", "CMAKE_CUDA_HOST_COMPILER",
                                       "RIDGEBENCH_CUDA_PARTS"}),
                    AllOf(HasSubstr("workers/cuda.cpp"), Not(HasSubstr("kernels/cpu/")),
                          Not(HasSubstr("mpi_group.cpp")))));
}

}  // namespace
}  // namespace ridgebench::test
