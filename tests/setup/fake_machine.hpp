#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tests/support/command.hpp"
#include "tests/support/paths.hpp"

namespace ridgebench::test {

/// A fresh machine for `./dev`: a clone whose path has a space, and on PATH only the basic tools
/// and what a test adds. Conda and the programs that it "installs" just log their arguments.
class FakeMachine {
 public:
  FakeMachine();

  /// Returns the program's path. `name` is relative to the machine's root; PATH is `bin`.
  std::string add_conda(const std::string& name);
  void add_driver(const std::string& cuda_version, const std::string& capability);
  /// Returns the path of its nvcc.
  std::string add_toolkit(const std::string& folder, const std::string& release);
  void add_file(const std::string& name, const std::string& contents);

  [[nodiscard]] Outcome dev(const std::vector<std::string>& arguments,
                            const Variables& variables = {}) const;

  /// The logged calls that contain `text`, each as `[program][argument]...`.
  [[nodiscard]] std::vector<std::string> calls(const std::string& text) const;
  /// Fails the test unless exactly one call contains `text`.
  [[nodiscard]] std::string only_call(const std::string& text) const;

  [[nodiscard]] std::filesystem::path root() const;
  [[nodiscard]] std::filesystem::path clone() const { return root() / "my clone"; }

 private:
  Scratch scratch_;
};

}  // namespace ridgebench::test
