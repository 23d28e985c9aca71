#pragma once

// Tables for programs to read.

#include <nlohmann/json.hpp>

#include <optional>
#include <string>

namespace ridgebench {

/// An array of objects that all have the same keys. Null is an empty cell.
using Sheet = nlohmann::ordered_json;

/// To six significant digits, which is more than any measurement has.
Sheet derived(std::optional<double> value);

/// A header and a row for each object, of which there must be one. A list is joined with `|`.
std::string to_csv(const Sheet& sheet);

/// The members, after the version of this output's form.
std::string to_json(const Sheet& members);

}  // namespace ridgebench
