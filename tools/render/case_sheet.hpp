#pragma once

#include <vector>

#include "tools/analysis/report.hpp"
#include "tools/render/sheet.hpp"
#include "tools/render/style.hpp"

namespace ridgebench {

/// A row for each case. It is a problem table, and with Detail::times a timing table. The reports
/// must outlive it.
Rows case_sheet(const std::vector<Report>& reports, Detail detail);

/// Where each report's cases ran, its peaks and its summary.
Sheet run_sheet(const std::vector<Report>& reports, Detail detail);

}  // namespace ridgebench
