#include <cstdlib>

#include "benchmarks/formats/results_file.hpp"
#include "benchmarks/formats/timing_table.hpp"
#include "tools/analysis/anonymous.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/console.hpp"

namespace ridgebench {

int share_command(const Arguments& arguments) {
  const std::string& file = arguments.what.front();
  const std::string text = read_text(file);
  if (!is_results_text(text))
    throw InputError(file + " is no results file, as `run -o` writes one");
  const char* user = std::getenv("USER");
  const Run run = anonymised(parse_results(text, file), user == nullptr ? "" : user);
  std::error_code absent;
  if (std::filesystem::equivalent(file, arguments.output, absent)) {
    throw InputError("-o must name another file, as the copy lacks some of what the original has");
  }
  ResultsWriter writer(arguments.output, arguments.overwrite);
  writer.start(run);
  for (const Record& record : run.records) writer.append(record);
  notify(fmt::format("Saved {} without names of hosts and users, folders or logs. Labels are kept",
                     arguments.output));
  return 0;
}

}  // namespace ridgebench
