#pragma once

#include "tools/analysis/report.hpp"
#include "tools/render/page.hpp"

namespace ridgebench {

/// The head of a report: the device, its libraries, the method and the peaks, as far as known.
void add_run_facts(Page& page, const Report& report, Detail detail);

}  // namespace ridgebench
