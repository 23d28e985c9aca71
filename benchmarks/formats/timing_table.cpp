#include "benchmarks/formats/timing_table.hpp"

#include <algorithm>

#include "benchmarks/formats/problem_table.hpp"
#include "benchmarks/formats/results_file.hpp"

namespace ridgebench {
namespace {

void read_outcome(const Row& row, Record& record) {
  if (const std::string status = row.get("status"); !status.empty()) {
    record.status = parse_name<Status>("status", status);
  }
  record.reason = row.get("reason");
  record.kernel.algorithm = row.get("algorithm");
  if (const std::string notes = row.get("notes"); !notes.empty()) {
    record.kernel.notes = split(notes, '|');
  }
  if (const std::string used = row.get("tensor_cores"); !used.empty()) {
    record.kernel.numerics.tensor_cores = parse_cell(Column::flag("tensor_cores"), used) != 0;
  }
  if (record.status == Status::ok) record.time_us = parse_positive("time_us", row.get("time_us"));
}

}  // namespace

std::vector<Run> read_timing_table(const Table& table, const Notify& notify) {
  if (!table.has("time_us")) {
    throw InputError(table.header_place + ": a timing table needs the column time_us");
  }
  const std::vector<CaseSpec> specs = read_problem_table(table, notify);
  std::vector<Run> runs;
  for (size_t i = 0; i < specs.size(); ++i) {
    const Row& row = table.rows[i];
    Record record{.of = single_case(specs[i])};
    at_place(row.place, [&] { read_outcome(row, record); });

    const std::string device = row.get("device");
    auto run =
        std::ranges::find(runs, device, [](const Run& it) { return it.machine.device.name; });
    if (run == runs.end()) {
      const Machine machine{.device = {.backend = BackendKind::cuda, .name = device}};
      run = runs.insert(run, {.source = table.file, .machine = machine});
    }
    run->records.push_back(std::move(record));
  }
  return runs;
}

std::vector<Run> read_runs(const std::filesystem::path& file, const Notify& notify) {
  const std::string text = read_text(file);
  if (trimmed(text).starts_with('{')) return {parse_results(text, file)};
  return read_timing_table(parse_csv(text, file), notify);
}

}  // namespace ridgebench
