#include "tools/cli/shipped.hpp"

#include <utility>

#include "benchmarks/formats/json.hpp"
#include "benchmarks/formats/problem_sets.hpp"

namespace ridgebench {

const std::vector<Datasheet>& shipped_datasheets() {
  static const std::filesystem::path file = data_dir() / "results/peaks.csv";
  static const std::vector<Datasheet> sheets = read_datasheets(parse_csv(read_text(file), file));
  return sheets;
}

std::optional<DescribedGpu> described_gpu(const Datasheet& sheet) {
  static const Json all = Json::parse(read_text(data_dir() / "results/cudnn_devices.json"));
  if (!all.at("devices").contains(sheet.name)) return std::nullopt;
  const Json& device = all["devices"][sheet.name];
  return DescribedGpu{.cudnn_json = device.dump(),
                      .capability = device.at("deviceVer").get<int>() / 10,
                      .memory_bytes = device.at("totalGlobalMem")};
}

const Datasheet* chosen_datasheet(const Arguments& arguments) {
  const std::string& name = arguments.device;
  if (name.empty()) return nullptr;
  if (name.size() <= 2 && name.find_first_not_of("0123456789") == std::string::npos) {
    throw InputError("--device names a datasheet; CUDA_VISIBLE_DEVICES picks the GPU to run on");
  }
  return at_place("--device", [&] { return &datasheet_named(shipped_datasheets(), name); });
}

Platform platform_of(const Datasheet* sheet) {
  return {.backend = BackendKind::cuda,
          .ranks = 2,
          .precisions = sheet != nullptr ? sheet->precisions() : all_of<Precision>()};
}

void check_selection(const std::vector<CaseSpec>& specs, const Arguments& arguments) {
  Selection selection = arguments.selection;
  // Names hold the layouts and ranks that only the device decides.
  name_filter(std::exchange(selection.filter, {}));
  expand(specs, selection, platform_of(chosen_datasheet(arguments)), [](const std::string&) {});
}

Roofs roofs_of(const Run& run, const Arguments& arguments) {
  const Datasheet* sheet = chosen_datasheet(arguments);
  // What one device measured must not fill the gaps in another's datasheet.
  const Datasheet* own = find_datasheet(shipped_datasheets(), run.machine.device.name);
  const bool is_foreign = sheet != nullptr && sheet != own;
  Roofs roofs = choose_roofs(arguments.given_peaks, is_foreign ? sheet : own,
                             is_foreign ? Peaks{} : peaks_of(run.ceilings));
  roofs.ranks_share_memory = run.machine.device.backend == BackendKind::cpu;
  return roofs;
}

}  // namespace ridgebench
