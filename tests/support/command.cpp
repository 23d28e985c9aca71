#include "tests/support/command.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>
#include <stdexcept>

#include "tests/support/paths.hpp"

namespace ridgebench::test {
namespace {

std::string for_shell(const std::string& word) {
  std::string text = " '";
  for (const char letter : word) text += letter == '\'' ? "'\\''" : std::string(1, letter);
  return text + "'";
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
  return stream << "exit code " << outcome.exit_code << "\n" << outcome.out << outcome.err;
}

Outcome run_program(const std::vector<std::string>& words, const Variables& variables) {
  const Scratch scratch;
  std::string command = "cd" + for_shell(scratch.path()) + " && exec env";
  for (const auto& [name, value] : variables) {
    command += for_shell(fmt::format("{}={}", name, value));
  }
  for (const std::string& word : words) command += for_shell(word);
  // NOLINTNEXTLINE(bugprone-command-processor): every word is quoted.
  const int status = std::system((command + " </dev/null >.out 2>.err").c_str());
  if (status == -1) throw std::runtime_error("cannot start a shell");
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          contents_of(scratch.path() / ".out"), contents_of(scratch.path() / ".err")};
}

Outcome run_ridgebench(std::vector<std::string> arguments, const Variables& variables) {
  arguments.insert(arguments.begin(), binary_dir() / "bin" / "ridgebench");
  return run_program(arguments, variables);
}

}  // namespace ridgebench::test
