#pragma once

#include <string>

#include "benchmarks/formats/record.hpp"

namespace ridgebench {

/// The property of a device that names the tool whose output its run was read from.
inline constexpr const char* kTimedBy = "timed_by";

/// `ridgebench`, another tool's name, or `a timing table`.
inline std::string source_of_times(const Run& run) {
  if (run.settings) return "ridgebench";
  const auto tool = run.machine.device.properties.find(kTimedBy);
  return tool == run.machine.device.properties.end() ? "a timing table" : tool->second;
}

}  // namespace ridgebench
