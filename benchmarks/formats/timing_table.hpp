#pragma once

#include <filesystem>
#include <vector>

#include "benchmarks/formats/record.hpp"

namespace ridgebench {

/// A problem table with times: one run for each device that it names. Throws InputError.
std::vector<Run> read_timing_table(const Table& table, const Notify& notify);

/// Reads a results file or a timing table, whichever its content is.
std::vector<Run> read_runs(const std::filesystem::path& file, const Notify& notify);

}  // namespace ridgebench
