#include <algorithm>
#include <set>

#include "benchmarks/formats/problem_sets.hpp"
#include "tools/analysis/diagnosis.hpp"
#include "tools/cli/bench.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/console.hpp"
#include "tools/cli/recorder.hpp"
#include "tools/cli/shipped.hpp"
#include "tools/render/render.hpp"

namespace ridgebench {
namespace {

/// Enough to verify after replayed launches. These are not times to publish.
constexpr Settings kRealSettings{.min_seconds = 0.02, .timeout_seconds = 60, .max_seconds = 0.04};
/// Hundreds of copies of a tiny case would take longer to bind than to test.
constexpr Settings kOddSettings{
    .cache = CacheMode::warm, .min_seconds = 0.002, .timeout_seconds = 60, .max_seconds = 0.004};

/// The libraries then say why they refuse a call, and a failed case's record keeps that.
void turn_on_error_logs(Installation& installation) {
  installation.set_by_default("CUDNN_LOGLEVEL_DBG", "1");
  installation.set_by_default("CUDNN_LOGDEST_DBG", "stdout");
  installation.set_by_default("CUBLASLT_LOG_LEVEL", "1");
  installation.set_by_default("NCCL_DEBUG", "WARN");
  installation.set_by_default("ONEDNN_VERBOSE", "error");
}

std::vector<Case> every_variant(const char* set, std::vector<Precision> precisions,
                                std::vector<int64_t> ranks, const Device& device) {
  const Selection selection{.passes = all_of<Pass>(),
                            .precisions = {std::move(precisions)},
                            .layouts = all_of<Layout>(),
                            .ranks = std::move(ranks)};
  std::vector<Case> cases = expand(load_specs({data_dir() / "problem_sets/selftest" / set}, notify),
                                   selection, Platform::of(device), notify);
  std::erase_if(cases, [](const Case& one) { return !why_undefined(one.problem).empty(); });
  return cases;
}

std::vector<Case> odd_cases(const Device& device) {
  const int all = Platform::of(device).ranks;
  const std::set<int64_t> ranks = {1, std::min(all, 2), all};
  return every_variant("odd", all_of<Precision>(), {ranks.begin(), ranks.end()}, device);
}

/// In turns by op, so that a spent budget costs each op some variants, and none all.
std::vector<Case> real_cases(const Device& device) {
  std::map<const Op*, int> turns;
  std::multimap<int, Case> by_turn;
  for (const Case& one : every_variant("real", device.precisions, {}, device)) {
    by_turn.emplace(turns[one.problem.op]++, one);
  }
  std::vector<Case> cases;
  cases.reserve(by_turn.size());
  for (const auto& [turn, one] : by_turn) cases.push_back(one);
  return cases;
}

void add_error(Diagnosis& diagnosis, const std::string& step, const WorkerError& error) {
  diagnosis.errors.push_back(fmt::format("{}: {}", step, error.what()));
  diagnosis.attachments["log of " + step] = error.log;
}

void examine(Run& run, const Bench& bench, bool with_ceilings) {
  Diagnosis& diagnosis = run.diagnosis.emplace();
  try {
    notify("Checking the assumptions about its libraries");
    diagnosis = bench.diagnose();
  } catch (const WorkerError& error) {
    add_error(diagnosis, "checking the assumptions", error);
  }
  // Passing on the CPU must not hide that the machine's GPU could not be used.
  std::error_code absent;
  if (const auto& error = bench.cuda_failure();
      error && std::filesystem::exists("/dev/nvidiactl", absent)) {
    add_error(diagnosis, "opening the GPU", *error);
  }
  if (!with_ceilings) return;
  try {
    notify("Measuring its peaks");
    const Device& device = run.machine.device;
    run.ceilings = bench.measure_ceilings(device.precisions, Survey::full);
    diagnosis.ceilings =
        check_ceilings(peaks_of(run.ceilings), find_datasheet(shipped_datasheets(), device.name));
  } catch (const WorkerError& error) {
    add_error(diagnosis, "measuring the peaks", error);
  }
}

}  // namespace

int selftest_command(const Arguments& arguments) {
  const Clock::time_point end = seconds_from_now(arguments.budget_seconds);
  Installation installation(arguments);
  turn_on_error_logs(installation);
  Recorder recorder(arguments, "selftest");
  Bench bench(installation, arguments);
  const Device& device = bench.machine().device;
  const std::vector<Case> odd = odd_cases(device);
  const std::vector<Case> real = arguments.odd_only ? std::vector<Case>{} : real_cases(device);
  std::vector<Case> all = odd;
  all.insert(all.end(), real.begin(), real.end());
  bench.describe_ranks(all);

  Settings settings = arguments.odd_only ? kOddSettings : kRealSettings;
  settings.has_rank_per_gpu = arguments.settings.has_rank_per_gpu;
  Run run = begin_run(bench.machine(), settings);
  run.plan = plan_of(all);
  examine(run, bench, !arguments.odd_only);
  const Roofs roofs = roofs_of(run, arguments);
  recorder.start(std::move(run));
  const Observer observer = recorder.observe(all, roofs);
  bench.time(odd, kOddSettings, with_note(observer, arguments.odd_only ? "" : "warm cache"), end);
  bench.time(real, kRealSettings, observer, end);

  const Report report = assess(recorder.finish(), roofs);
  print(render_selftest(report, arguments.style));
  return passes(report) ? 0 : 1;
}

}  // namespace ridgebench
