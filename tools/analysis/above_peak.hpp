#pragma once

#include <string>

#include "benchmarks/formats/record.hpp"
#include "tools/analysis/roofline.hpp"

namespace ridgebench {

/// Why a case of this run took less than its floor, as far as the record shows.
std::string cause_above_peak(const Run& run, const Record& record, const Limit& limit);

}  // namespace ridgebench
