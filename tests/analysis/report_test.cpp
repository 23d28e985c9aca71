#include "tools/analysis/report.hpp"

#include <gmock/gmock.h>

#include "tests/analysis/examples.hpp"
#include "tools/analysis/diagnosis.hpp"

namespace ridgebench::test {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Optional;

constexpr const char* kConv = "conv/n:16/c:256/h:28/w:28/k:256/r:3/s:3/pass:forward";
constexpr const char* kRelu = "relu/n:1/c:1000/h:10/w:15/pass:forward";  // 4 µs of memory traffic.

std::string cause_of(Record record, CacheMode cache = CacheMode::cold,
                     const Roofs& roofs = example_roofs()) {
  ridgebench::Run run = example_run({std::move(record)});
  run.settings = Settings{.cache = cache};
  return assess(run, roofs).cases.front().above_peak;
}

TEST(AbovePeak, IsShownUnclamped) {
  const Report report = assess(example_run({timed(kRelu, 2)}), example_roofs());
  EXPECT_THAT(report.cases.front().rates.value_or(Rates{}).percent_of_roofline,
              Optional(DoubleNear(200, 1e-9)));
}

TEST(AbovePeak, NamesItsCause) {
  Record named = timed(kConv, 100);
  named.kernel.algorithm = "WINOGRAD_NONFUSED";
  EXPECT_THAT(cause_of(named), HasSubstr("Winograd"));
  Record noted = timed(kConv, 100);
  noted.kernel.numerics.transform = Transform::fft;
  EXPECT_THAT(cause_of(noted), HasSubstr("FFT"));
  EXPECT_THAT(cause_of(timed(kRelu, 2), CacheMode::warm), HasSubstr("cache"));
  EXPECT_THAT(cause_of(timed("conv/n:8/c:8/h:99/w:99/k:8/r:1/s:1/stride_h:2/pass:forward", 1)),
              HasSubstr("stride"));
  const Roofs measured = choose_roofs({}, nullptr, Peaks{{{Precision::fp32, 6}}, 300});
  EXPECT_THAT(cause_of(timed(kRelu, 2), CacheMode::cold, measured), HasSubstr("measurement"));
}

TEST(AbovePeak, InventsNoCause) {
  Record direct = timed(kConv, 100);
  EXPECT_THAT(cause_of(direct), HasSubstr("no algorithm is recorded"));
  direct.kernel.algorithm = "IMPLICIT_GEMM";
  EXPECT_EQ(cause_of(direct, CacheMode::warm), "unexplained");
  EXPECT_EQ(cause_of(timed(kRelu, 2)), "unexplained");
  EXPECT_EQ(cause_of(timed(kRelu, 5), CacheMode::warm), "");
}

TEST(Summary, WeighsByTimeAndCountAndLeavesOutCasesWithNoTime) {
  Record often = timed(kRelu, 8);
  often.of.count = 10;
  const ridgebench::Run run =
      example_run({timed("gemm/m:1000/n:1000/k:1000/precision:fp16", 100), often,
                   timed("relu/n:10/c:1000/h:10/w:15/pass:forward", 50),
                   untimed("relu/n:9/c:9/h:9/w:9/pass:forward", Status::wrong, "NaN")});
  const std::vector<Summary> summaries = summarise(assess(run, example_roofs()));
  ASSERT_EQ(summaries.size(), 2);
  EXPECT_EQ(summaries[0].precision, Precision::fp16);
  EXPECT_DOUBLE_EQ(summaries[0].best_tflops, 20);
  const Summary& relu = summaries[1];
  EXPECT_EQ(std::tie(relu.cases, relu.timed, relu.memory_bound), std::tuple(3, 2, 2));
  EXPECT_DOUBLE_EQ(relu.time_us, 130);
  EXPECT_DOUBLE_EQ(relu.best_gb_per_s, 240);
  EXPECT_THAT(relu.percent_of_roofline, Optional(DoubleNear(100.0 * 80 / 130, 1e-9)));
}

TEST(Ceilings, ArePlausibleOnlyNearTheDatasheet) {
  using enum Precision;
  const Datasheet sheet{.peaks = {{{fp32, 10}, {tf32, 50}, {fp16, 100}, {bf16, 100}}, 1000}};
  // TF32 passed off as fp32, no tf32 at all, and fp16 without Tensor Cores.
  const Peaks measured{{{fp32, 40}, {fp16, 10}, {bf16, 75}}, 900};
  std::vector<bool> plausible;
  for (const CeilingCheck& check : check_ceilings(measured, &sheet)) {
    plausible.push_back(check.plausible);
  }
  EXPECT_THAT(plausible, testing::ElementsAre(false, false, false, true, true));
}

TEST(Verdict, FailsOnlyOnWhatResultsDependOn) {
  const auto verdict = [](const Diagnosis& diagnosis, Status status = Status::unsupported) {
    ridgebench::Run run = example_run({untimed(kRelu, status, "why")});
    run.diagnosis = diagnosis;
    return passes(assess(run, {}));
  };
  EXPECT_TRUE(verdict({.assumptions = {{"a", false, false}, {"b", true, true}}}));
  EXPECT_FALSE(verdict({.assumptions = {{"a", false, true}}}));
  EXPECT_FALSE(verdict({.assumptions = {{"a", std::nullopt, true}}}));
  EXPECT_FALSE(verdict({.ceilings = {{"fp32", 40, 10, false}}}));
  EXPECT_FALSE(verdict({.errors = {"crashed"}}));
  EXPECT_FALSE(verdict({}, Status::timeout));
}

}  // namespace
}  // namespace ridgebench::test
