#include <map>

#include "tools/render/html/page_data.hpp"

namespace ridgebench {
namespace {

Sheet showing_data(const Showing& showing) {
  return {{"tflops", derived(showing.tflops)},
          {"percent", derived(showing.percent_of_roofline)},
          {"gflops_per_watt", derived(showing.gflops_per_watt)},
          {"pflop_per_dollar", derived(showing.pflop_per_dollar)}};
}

Sheet standing_data(const Standing& standing) {
  Sheet data = {{"matched", standing.matched},
                {"speedup", derived(standing.speedup)},
                {"least", derived(standing.least_speedup)},
                {"most", derived(standing.most_speedup)},
                {"base", showing_data(standing.base)},
                {"other", showing_data(standing.other)},
                {"per_watt", derived(standing.per_watt)},
                {"per_dollar", derived(standing.per_dollar)}};
  if (standing.op != nullptr) {
    data["op"] = standing.op->name;
    data["precision"] = name_of(standing.precision);
  }
  return data;
}

Sheet pairing_data(const Report& base, const Pairing& pairing) {
  std::map<std::pair<const Op*, Precision>, Sheet> pairs;
  for (const Match& match : pairing.matches) {
    const Problem& problem = base.cases[match.base].problem();
    pairs[{problem.op, problem.precision}].push_back(
        Sheet::array({match.other, derived(match.speedup), match.base}));
  }
  Sheet standings = Sheet::array();
  for (const Standing& standing : pairing.standings) {
    standings.push_back(standing_data(standing));
    standings.back()["pairs"] = std::move(pairs[{standing.op, standing.precision}]);
  }
  return {{"device", pairing.report},
          {"headline", pairing.headline},
          {"coverage", pairing.coverage},
          {"differences", pairing.differences},
          {"overall", pairing.overall ? standing_data(*pairing.overall) : Sheet()},
          {"standings", std::move(standings)}};
}

}  // namespace

Sheet comparison_data(const std::vector<Report>& reports, const SideBySide& comparison) {
  Sheet pairings = Sheet::array();
  for (const Pairing& pairing : comparison.pairings) {
    pairings.push_back(pairing_data(reports.front(), pairing));
  }
  return pairings;
}

}  // namespace ridgebench
