#pragma once

// What the page's scripts draw. Every figure and finding is computed here, and none there.

#include <vector>

#include "tools/analysis/case_time.hpp"
#include "tools/analysis/side_by_side.hpp"
#include "tools/render/sheet.hpp"

namespace ridgebench {

/// A column for each figure or text that any case has. Figures are an array, with null for the
/// unknown. Texts are `{texts, codes}`: each distinct one, and every case's index into those.
Sheet case_columns(const Report& report, Basis basis);

/// The data of each plot. Cases are named by their index in the columns.
Sheet plot_data(const Report& report, Basis basis);

/// Each pairing's sentences and standings, and the speed-up of every match.
Sheet comparison_data(const std::vector<Report>& reports, const SideBySide& comparison);

/// Titled lists of names and values: the device, its libraries, the settings and the peaks.
Sheet fact_lists(const Report& report);

}  // namespace ridgebench
