#include "kernels/core/problem.hpp"

#include <fmt/format.h>

#include "kernels/core/op.hpp"

namespace ridgebench {
namespace {

size_t index_of(const Op& op, std::string_view column) {
  if (const auto index = op.find_column(column)) return *index;
  throw std::logic_error(fmt::format("{} has no column {}", op.name, column));
}

}  // namespace

int64_t Problem::get(std::string_view column) const {
  return values[index_of(*op, column)];
}

void Problem::set(std::string_view column, int64_t value) {
  values[index_of(*op, column)] = value;
}

int Problem::ranks() const {
  return op->is_collective() ? static_cast<int>(get("ranks")) : 1;
}

std::string Problem::name() const {
  std::string name(op->name);
  for (size_t i = 0; i < values.size(); ++i) {
    const Column& column = op->columns[i];
    if (column.fallback != values[i]) {
      name += fmt::format("/{}:{}", column.name, column.format(values[i]));
    }
  }
  if (op->passes.size() > 1) name += fmt::format("/pass:{}", name_of(pass));
  name += fmt::format("/precision:{}", name_of(precision));
  if (op->has_layout) name += fmt::format("/layout:{}", name_of(layout));
  return name;
}

}  // namespace ridgebench
