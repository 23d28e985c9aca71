#pragma once

#include "benchmarks/formats/results_file.hpp"
#include "tools/cli/arguments.hpp"
#include "tools/cli/progress.hpp"
#include "tools/cli/supervisor.hpp"

namespace ridgebench {

/// Saves a run case by case, and says where, however the run ends.
class Recorder {
 public:
  /// Claims the file that -o names, or a new one in runs/ that starts with `prefix`.
  /// Throws InputError.
  Recorder(const Arguments& arguments, std::string_view prefix);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  /// The observer saves each record and shows progress, until finish().
  Observer start(Run run, const std::vector<Case>& cases, const Roofs& roofs);
  Run finish();

 private:
  void say_where();

  ResultsWriter writer_;
  Run run_;
  std::optional<Progress> progress_;
  Clock::time_point started_ = Clock::now();
};

}  // namespace ridgebench
