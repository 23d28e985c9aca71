#pragma once

#include <optional>
#include <string>
#include <vector>

#include "benchmarks/formats/record.hpp"
#include "tools/analysis/roofs.hpp"
#include "tools/render/style.hpp"

namespace ridgebench {

struct Arguments {
  /// Returns the exit code. Null if parsing has answered already, as it does --help.
  int (*command)(const Arguments&) = nullptr;
  std::vector<std::string> what;
  Selection selection;
  Settings settings;
  Style style;

  std::string device;
  Peaks given_peaks;
  /// Which of the other two origins of peaks comes first, if --peaks says.
  std::optional<Origin> peaks_origin;
  std::optional<Run> peaks_file;    ///< Whose ceilings stand in for a run's own.
  std::vector<std::string> prices;  ///< As typed: only the files tell what they name.

  std::optional<BackendKind> backend;
  std::string libs;
  bool mpi = false;
  bool verbose = false;

  std::string output;
  std::optional<std::string> html;
  bool overwrite = false;

  bool engines = false;
  bool odd_only = false;
  double budget_seconds = 0;
};

/// Throws InputError.
Arguments parse_arguments(int argc, char** argv);

}  // namespace ridgebench
