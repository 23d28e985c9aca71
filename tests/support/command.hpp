#pragma once

#include <map>
#include <ostream>
#include <string>
#include <vector>

namespace ridgebench::test {

using Variables = std::map<std::string, std::string>;

struct Outcome {
  int exit_code = 0;  ///< 128 plus the signal, if one ended it.
  std::string out, err;
};

/// For a failed expectation's message.
std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

/// Runs a program to its end in a scratch folder, with the variables added to the environment.
Outcome run_program(const std::vector<std::string>& words, const Variables& variables = {});

/// The same for the `ridgebench` of this build.
Outcome run_ridgebench(std::vector<std::string> arguments, const Variables& variables = {});

}  // namespace ridgebench::test
