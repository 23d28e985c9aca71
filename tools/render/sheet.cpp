#include "tools/render/sheet.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "benchmarks/formats/json.hpp"

namespace ridgebench {
namespace {

constexpr int kJsonVersion = 1;

std::string text_of(const Sheet& value) {
  if (value.is_null()) return "";
  if (value.is_string()) return value;
  if (value.is_boolean()) return value.get<bool>() ? "1" : "0";
  if (value.is_number_float()) return fmt::format("{}", value.get<double>());
  if (!value.is_array()) return value.dump();
  return fmt::format("{}", fmt::join(value.get<std::vector<std::string>>(), "|"));
}

std::string quoted_if_needed(const std::string& text) {
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string cell = "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

}  // namespace

Sheet derived(std::optional<double> value) {
  if (!value) return nullptr;
  return std::strtod(fmt::format("{:.6g}", *value).c_str(), nullptr);
}

std::string to_csv(const Sheet& sheet) {
  std::vector<std::string> cells;
  for (const auto& [column, value] : sheet.at(0).items()) cells.push_back(column);
  std::string csv = fmt::format("{}\n", fmt::join(cells, ","));
  for (const Sheet& row : sheet) {
    cells.clear();
    for (const Sheet& value : row) cells.push_back(quoted_if_needed(text_of(value)));
    csv += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return csv;
}

std::string to_json(const Sheet& members) {
  Sheet document = {{"format_version", kJsonVersion}};
  document.update(members);
  return dump(document, 1) + '\n';
}

}  // namespace ridgebench
