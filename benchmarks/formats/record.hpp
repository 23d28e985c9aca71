#pragma once

// What a run observes. Rates are never stored: they follow from the op's cost and the time.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "benchmarks/formats/cases.hpp"
#include "kernels/core/backend.hpp"

namespace ridgebench {

enum class Status : uint8_t { ok, wrong, failed, timeout, unsupported };
template <>
inline constexpr auto kNames<Status> =
    std::to_array<std::string_view>({"ok", "wrong", "failed", "timeout", "unsupported"});

/// Whether the status makes the program exit with 1.
constexpr bool is_finding(Status status) {
  return status != Status::ok && status != Status::unsupported;
}

enum class CacheMode : uint8_t { cold, warm };
template <>
inline constexpr auto kNames<CacheMode> = std::to_array<std::string_view>({"cold", "warm"});

struct Settings {
  CacheMode cache = CacheMode::cold;
  double min_seconds = 0.25;     ///< Of wall-clock time spent sampling a case.
  double timeout_seconds = 300;  ///< For a whole case.
};

struct Sampling {
  std::vector<double> samples_us;  ///< The time of one call, from each batch.
  int64_t launches = 0;            ///< In all those batches.
  std::string launch_mode;
  int64_t buffer_copies = 1;
  bool cache_flushed = false;
};

struct Verification {
  int64_t elements = 0;  ///< In the outputs. Each is checked to be written and finite.
  int64_t compared = 0;  ///< With the reference.
  std::string scope;
  double worst_error = 0;  ///< As a share of the tolerance.
};

struct Record {
  Case of;
  Status status = Status::ok;
  std::string reason;
  std::optional<double> time_us;  ///< Only for a case that was timed and found right.
  KernelInfo kernel;
  std::optional<Sampling> sampling;
  std::optional<Verification> verification;
  std::string log;  ///< The end of the worker's output, for a case that is a finding.
};

/// Where the cases ran.
struct Machine {
  Device device;
  std::map<std::string, std::string> environment;  ///< The variables that steer the libraries.
};

struct CeilingCheck {
  std::string ceiling;
  double measured = 0;
  std::optional<double> datasheet;
  bool plausible = true;
};

/// What `selftest` finds out besides its cases.
struct Diagnosis {
  std::vector<Assumption> assumptions;
  std::vector<CeilingCheck> ceilings;
  std::map<std::string, std::string> attachments;
  std::vector<std::string> errors;
};

struct Run {
  std::string source;  ///< The file that it was read from.
  std::string date, host, program_version, inputs;
  Machine machine;
  std::optional<Settings> settings;  ///< Empty for a timing table.
  std::optional<Peaks> measured_peaks;
  std::optional<Diagnosis> diagnosis;
  std::vector<Record> records;
};

/// A run that starts now, on this host.
Run begin_run(Machine machine, const Settings& settings);

/// There must be at least one value.
double median(std::vector<double> values);

}  // namespace ridgebench
