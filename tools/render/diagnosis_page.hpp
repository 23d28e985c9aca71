#pragma once

#include "tools/analysis/report.hpp"
#include "tools/render/page.hpp"

namespace ridgebench {

/// The ceilings, assumptions and errors that `selftest` found.
void add_diagnosis(Page& page, const Diagnosis& diagnosis);

/// Each op's reasons for unsupported cases, and how many cases each stands for.
void add_unsupported(Page& page, const Report& report);

}  // namespace ridgebench
