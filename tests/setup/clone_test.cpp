#include <gmock/gmock.h>

#include "tests/support/command.hpp"
#include "tests/support/paths.hpp"

namespace ridgebench::test {
namespace {

// It sees only what is committed. The caches are shared, so it compiles little.
TEST(Clone, RunsQuickFromAnotherFolderWithoutItsOriginOrRoot) {
  const Scratch scratch;
  const std::string clone = scratch.path() / "my clone";
  if (run_program({"git", "clone", "--depth=1", "file://" + source_dir().string(), clone})
          .exit_code != 0) {
    GTEST_SKIP() << "the source is no git checkout";
  }
  std::vector<std::string> words = {"unshare",          "--map-root-user",
                                    "--mount",          clone + "/tests/setup/isolate.sh",
                                    "--hide",           source_dir(),
                                    "unshare",          "--map-user=1000",
                                    "--map-group=1000", "env"};
  if (run_program(words).exit_code != 0) GTEST_SKIP() << "this system has no user namespaces";
  words.insert(words.end(), {"RIDGEBENCH_CUDA=off", clone + "/dev", "run", "quick",
                             "--precision=fp32", "--min-time=0.001", "--cache=warm"});
  const Outcome outcome = run_program(words);
  EXPECT_EQ(outcome.exit_code, 0) << outcome;
  EXPECT_THAT(outcome.out, testing::ContainsRegex("\n([0-9]+) cases: [0-9]+ ok[;.]"));
}

}  // namespace
}  // namespace ridgebench::test
