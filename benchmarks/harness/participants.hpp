#pragma once

// Where the ranks of a collective are, and whether one holds the others up.

#include "benchmarks/harness/case_memory.hpp"
#include "benchmarks/harness/shared_clock.hpp"

namespace ridgebench {

/// Each rank's host and device. All processes of the group make the same calls, here and below.
std::vector<Participant> locate_ranks(Backend& backend, Group& group, const Problem& problem);

/// Adds each process's own time for the collective, and how fast each rank works with no peer.
void add_paces(std::vector<Participant>& ranks, CaseMemory& memory, const SharedClock& clock,
               double own_time_us);

std::optional<Straggler> find_straggler(const std::vector<Participant>& ranks,
                                        const Problem& problem);

}  // namespace ridgebench
