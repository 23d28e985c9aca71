#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/problem.hpp"
#include "kernels/core/reference.hpp"
#include "kernels/core/tensor.hpp"

namespace ridgebench {

/// A column of an op's problem table. Every value is an integer; a choice is its index.
struct Column {
  std::string_view name;
  std::optional<int64_t> fallback;  ///< Empty for a required column.
  int64_t least = 1;
  int64_t most = std::numeric_limits<int64_t>::max();
  std::vector<std::string_view> choices;
  bool is_flag = false;

  static Column size(std::string_view name, std::optional<int64_t> fallback = std::nullopt);
  /// A size that may be 0, and is by default.
  static Column extra(std::string_view name);
  static Column flag(std::string_view name);
  static Column choice(std::string_view name, std::vector<std::string_view> choices,
                       std::optional<int64_t> fallback = std::nullopt);
  [[nodiscard]] Column at_most(int64_t limit) &&;

  [[nodiscard]] std::string format(int64_t value) const;
};

/// Everything about an operation that does not depend on a backend.
struct Op {
  std::string_view name;
  std::vector<Column> columns;
  std::vector<Pass> passes;
  std::vector<Pass> training_passes;  ///< What an absent `pass` means.
  std::string_view minibatch_column;  ///< What `--batch` sets, if anything.
  bool has_layout = false;
  bool multiplies_matrices = false;

  /// Throws InputError where columns contradict each other. May be null.
  void (*validate)(const Problem&) = nullptr;
  /// For a collective, the tensors of every rank.
  Tensors (*tensors)(const Problem&) = nullptr;
  int64_t (*flops)(const Problem&) = nullptr;
  Reference (*reference)(const Problem&, const Numerics&) = nullptr;
  /// Collectives only: the bytes that cross each rank's link in one direction.
  double (*bus_bytes)(const Problem&) = nullptr;

  [[nodiscard]] bool is_collective() const { return bus_bytes != nullptr; }
  [[nodiscard]] std::optional<size_t> find_column(std::string_view column) const;
};

/// Every column at its default, or else at its least value.
Problem default_problem(const Op& op);

/// The work of one call, on one rank.
struct Cost {
  int64_t flops = 0;
  int64_t bytes = 0;  ///< Each input read once and each output written once.
};

/// Throws InputError if the columns contradict each other or a size overflows.
Cost cost_of(const Problem& problem);

}  // namespace ridgebench
