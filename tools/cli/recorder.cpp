#include "tools/cli/recorder.hpp"

#include <fmt/chrono.h>

#include "tools/cli/console.hpp"
#include "tools/render/numbers.hpp"

namespace ridgebench {
namespace {

std::filesystem::path output_of(const Arguments& arguments, std::string_view prefix) {
  if (!arguments.output.empty()) return arguments.output;
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  const std::string stem = fmt::format("runs/{}-{:%Y%m%d-%H%M%S}", prefix, now);
  std::filesystem::path file = stem + ".json";
  std::error_code absent;
  for (int twin = 2; std::filesystem::exists(file, absent); ++twin) {
    file = fmt::format("{}-{}.json", stem, twin);
  }
  return file;
}

/// A first guess at a quick case. Progress corrects it by the pace that it sees.
double usual_seconds(const Settings& settings) {
  return settings.budget_seconds() / 2 + (settings.measures_energy ? 1 : 0);
}

}  // namespace

Recorder::Recorder(const Arguments& arguments, std::string_view prefix)
    : writer_(output_of(arguments, prefix), arguments.overwrite) {
  if (writer_.path().extension() == ".csv") {
    notify("-o names the results file, which is JSON; --format csv prints CSV");
  }
}

Recorder::~Recorder() {
  try {
    say_where();
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
  }
}

Observer Recorder::start(Run run, const std::vector<Case>& cases, const Roofs& roofs) {
  run_ = std::move(run);
  run_.source = writer_.path();
  writer_.start(run_);
  Progress& progress =
      progress_.emplace(cases, roofs, usual_seconds(run_.settings.value_or(Settings{})));
  return {[&progress](const Case& one) { progress.start(one); },
          [this, &progress](Record record) {
            writer_.append(record);
            progress.finish(record);
            run_.records.push_back(std::move(record));
          }};
}

Run Recorder::finish() {
  say_where();
  return std::move(run_);
}

void Recorder::say_where() {
  if (!progress_) return;
  progress_.reset();
  notify(fmt::format("Saved {} in {}, after {}", counted(std::ssize(run_.records), "case"),
                     writer_.path().string(), rough_duration(seconds_since(started_))));
}

}  // namespace ridgebench
