#pragma once

#include <string>
#include <vector>

#include "tools/analysis/report.hpp"
#include "tools/render/style.hpp"

namespace ridgebench {

/// Every case of the reports, of which there must be at least one.
std::string render_reports(const std::vector<Report>& reports, Detail detail, const Style& style);

/// For people, what `selftest` found, without its hundreds of cases. For programs, everything.
std::string render_selftest(const Report& report, const Style& style);

}  // namespace ridgebench
