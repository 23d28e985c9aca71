#include "tests/ops/cases.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <sstream>
#include <stdexcept>

#include "kernels/ops/catalogue.hpp"

namespace ridgebench::test {
namespace {

template <class Value>
Value known(const std::optional<Value>& value, const std::string& text) {
  if (!value) throw std::logic_error("unknown name " + text);
  return *value;
}

void assign(Problem& problem, const std::string& key, const std::string& text) {
  if (key == "pass") {
    problem.pass = known(from_name<Pass>(text), text);
  } else if (key == "precision") {
    problem.precision = known(from_name<Precision>(text), text);
  } else if (key == "layout") {
    problem.layout = known(from_name<Layout>(text), text);
  } else {
    const auto& choices = problem.op->columns[known(problem.op->find_column(key), key)].choices;
    const auto choice = std::ranges::find(choices, text);
    problem.set(key, choice == choices.end() ? std::stoll(text) : choice - choices.begin());
  }
}

}  // namespace

Problem problem_named(const std::string& name) {
  std::istringstream parts(name);
  std::string part;
  std::getline(parts, part, '/');
  Problem problem{.op = find_op(part)};
  if (problem.op == nullptr) throw std::logic_error("unknown op " + part);
  for (const Column& column : problem.op->columns) {
    problem.values.push_back(column.fallback.value_or(column.least));
  }
  while (std::getline(parts, part, '/')) {
    const size_t colon = part.find(':');
    assign(problem, part.substr(0, colon), part.substr(colon + 1));
  }
  return problem;
}

Tensors tensors_of(const Problem& problem) {
  return problem.op->tensors(problem);
}

Reference reference_of(const Problem& problem, const Numerics& numerics) {
  return problem.op->reference(problem, numerics);
}

const ExpectedOutput& find_output(const Reference& reference, std::string_view tensor) {
  const auto found = std::ranges::find(reference.outputs, tensor, &ExpectedOutput::tensor);
  if (found == reference.outputs.end()) throw std::logic_error("no output " + std::string(tensor));
  return *found;
}

double tolerance_used(const ExpectedOutput& expected,
                      const std::function<double(int64_t)>& result) {
  if (expected.elements.empty()) throw std::logic_error("no elements of " + expected.tensor);
  double most = 0;
  for (const ExpectedElement& element : expected.elements) {
    const double error = std::abs(result(element.offset) - element.value);
    if (std::isnan(error + element.tolerance)) return std::numeric_limits<double>::quiet_NaN();
    if (error > 0) most = std::max(most, error / element.tolerance);
  }
  return most;
}

double tolerance_used_by_zeros(const ExpectedOutput& expected) {
  return tolerance_used(expected, [](int64_t /*offset*/) { return 0.0; });
}

}  // namespace ridgebench::test
