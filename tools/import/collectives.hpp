#pragma once

// Which of nccl-tests' programs could have printed a table, and on how many ranks.

#include <optional>
#include <string_view>
#include <vector>

#include "tools/import/nccl_log.hpp"

namespace ridgebench {

struct Collective {
  std::string_view name;  ///< The program's, and also the op's where there is one.
  int64_t ranks = 0;
};

/// Those whose columns, counts and ratio of bus to algorithm bandwidth fit every row. Each
/// number of ranks in the inclusive range is tried.
std::vector<Collective> collectives_that_fit(const NcclTable& table, int64_t fewest_ranks,
                                             int64_t most_ranks);

}  // namespace ridgebench
