#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace ridgebench {

/// Cells by the name of their column. An empty cell is absent.
using Fields = std::map<std::string, std::string, std::less<>>;

struct Row {
  std::string place;  ///< `sizes.csv, row 7`, counting as an editor counts lines.
  Fields fields;

  /// Empty if the cell is.
  [[nodiscard]] std::string get(std::string_view column) const;
};

struct Table {
  std::string file;
  std::string header_place;
  std::vector<std::string> columns;  ///< In lower case, with `_` between words.
  std::vector<Row> rows;
  char separator = ',';

  [[nodiscard]] bool has(std::string_view column) const;
};

/// Takes commas, semicolons or tabs, quotes, and any line ending; skips blank and `#` lines.
/// Throws InputError, naming the file and row.
Table parse_csv(std::string_view text, const std::string& file);

}  // namespace ridgebench
