#pragma once

// The flags that the program and a worker run alone have in common.

#include <CLI/CLI.hpp>

#include "benchmarks/formats/record.hpp"

namespace ridgebench {

/// Calls `take` with each item of a comma list. The flag may be repeated.
template <class Take>
void add_list_option(CLI::App& app, const std::string& flag, const std::string& help, Take take) {
  const auto take_all = [=](const std::vector<std::string>& items) {
    at_place(flag, [&] {
      for (const std::string& item : items) {
        for (const std::string& part : split(item, ',')) take(part);
      }
    });
  };
  app.add_option_function<std::vector<std::string>>(flag, take_all, help)
      ->allow_extra_args(false)
      ->option_text("LIST");
}

/// Calls `take` with the flag's value.
template <class Take>
void add_value_option(CLI::App& app, const std::string& flag, const std::string& placeholder,
                      const std::string& help, Take take) {
  const auto take_one = [=](const std::string& text) { at_place(flag, [&] { take(text); }); };
  app.add_option_function<std::string>(flag, take_one, help)->option_text(placeholder);
}

inline void add_selection_options(CLI::App& app, Selection& selection) {
  add_list_option(app, "--op", "Only these ops",
                  [&](const std::string& name) { selection.ops.push_back(&parse_op(name)); });
  add_list_option(app, "--pass", "Only these passes", [&](const std::string& name) {
    selection.passes.push_back(parse_name<Pass>("pass", name));
  });
  add_list_option(app, "--precision", "fp32, tf32, fp16_no_tc, fp16, bf16, native16",
                  [&](const std::string& name) { selection.precisions.add(name); });
  add_list_option(app, "--layout", "nchw, nhwc", [&](const std::string& name) {
    selection.layouts.push_back(parse_name<Layout>("layout", name));
  });
  add_list_option(app, "--batch", "Minibatch sizes", [&](const std::string& size) {
    selection.batches.push_back(parse_cell(Column::size("batch"), size));
  });
  add_list_option(app, "--ranks", "Ranks of each collective", [&](const std::string& size) {
    const Op& collective = parse_op("all_reduce");
    const auto ranks = std::ranges::find(collective.columns, "ranks", &Column::name);
    selection.ranks.push_back(parse_cell(*ranks, size));
  });
}

inline void add_timeout_option(CLI::App& app, Settings& settings) {
  add_value_option(app, "--timeout", "SECONDS", "The longest that one case may take (300)",
                   [&](const std::string& text) {
                     settings.timeout_seconds = parse_positive("the time", text);
                   });
}

inline void add_settings_options(CLI::App& app, Settings& settings) {
  add_value_option(
      app, "--cache", "MODE",
      "cold (default): buffers rotate past the cache; warm: they are reused",
      [&](const std::string& name) { settings.cache = parse_name<CacheMode>("cache mode", name); });
  add_value_option(
      app, "--min-time", "SECONDS", "How long to sample each case (0.25)",
      [&](const std::string& text) { settings.min_seconds = parse_positive("the time", text); });
  add_timeout_option(app, settings);
}

}  // namespace ridgebench
