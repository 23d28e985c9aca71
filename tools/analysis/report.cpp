#include "tools/analysis/report.hpp"

#include <algorithm>
#include <utility>

#include "kernels/ops/catalogue.hpp"
#include "tools/analysis/above_peak.hpp"

namespace ridgebench {
namespace {

Summary summary_of(const Report& report, const Op* op, Precision precision) {
  Summary summary{.op = op, .precision = precision};
  double floors_us = 0;
  bool knows_floors = true;
  for (const Assessment& one : report.cases) {
    if (one.problem().op != op || one.problem().precision != precision) continue;
    ++summary.cases;
    if (!one.rates || !one.record.time_us) continue;
    const auto calls = static_cast<double>(one.record.of.count);
    ++summary.timed;
    summary.memory_bound += one.limit.bound == Bound::memory ? 1 : 0;
    summary.time_us += calls * *one.record.time_us;
    summary.best_tflops = std::max(summary.best_tflops, one.rates->tflops);
    summary.best_gb_per_s = std::max(summary.best_gb_per_s, one.rates->headline_gb_per_s());
    floors_us += calls * one.limit.floor_us.value_or(0);
    knows_floors = knows_floors && one.limit.floor_us.has_value();
  }
  if (summary.timed > 0 && knows_floors) {
    summary.percent_of_roofline = 100 * floors_us / summary.time_us;
  }
  return summary;
}

}  // namespace

int64_t Report::count(Status status) const {
  return std::ranges::count(cases, status, [](const Assessment& one) { return one.record.status; });
}

bool Report::has_finding() const {
  return std::ranges::any_of(cases,
                             [](const Assessment& one) { return is_finding(one.record.status); });
}

Report assess(Run run, Roofs roofs) {
  std::vector<Record> records = std::exchange(run.records, {});
  Report report{.run = std::move(run), .roofs = std::move(roofs)};
  report.cases.reserve(records.size());
  for (Record& record : records) {
    Assessment one{.record = std::move(record)};
    one.limit = limit_of(one.problem(), report.roofs);
    if (const auto time_us = one.record.time_us) {
      one.rates = rates_of(one.problem(), one.limit, *time_us);
      if (*time_us < one.limit.floor_us.value_or(0)) {
        one.above_peak = cause_above_peak(report.run, one.record, one.limit);
      }
    }
    report.cases.push_back(std::move(one));
  }
  return report;
}

std::vector<Summary> summarise(const Report& report) {
  std::vector<Summary> summaries;
  for (const Op* op : all_ops()) {
    for (const Precision precision : all_of<Precision>()) {
      const Summary summary = summary_of(report, op, precision);
      if (summary.cases > 0) summaries.push_back(summary);
    }
  }
  return summaries;
}

}  // namespace ridgebench
