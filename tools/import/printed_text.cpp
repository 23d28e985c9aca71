#include "tools/import/printed_text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace ridgebench {
namespace {

constexpr std::string_view kDigits = "0123456789";

/// `[1,0]<stdout>:` from mpirun --tag-output, and ` 0: ` from srun --label.
std::string_view without_tag(std::string_view line) {
  constexpr std::string_view kStream = "<stdout>:";
  if (const size_t tag = line.find(kStream); tag != std::string_view::npos) {
    return line.substr(tag + kStream.size());
  }
  const size_t rank = line.find_first_not_of(' ');
  const size_t end = line.find_first_not_of(kDigits, rank);
  const bool is_label = end != std::string_view::npos && end > rank && line.substr(end, 2) == ": ";
  return is_label ? line.substr(end + 2) : line;
}

}  // namespace

std::vector<Line> lines_of(std::string_view text) {
  std::vector<Line> lines;
  while (!text.empty()) {
    const auto end = static_cast<size_t>(
        std::ranges::find_if(text, [](char it) { return it == '\r' || it == '\n'; }) -
        text.begin());
    lines.push_back({std::ssize(lines) + 1, without_tag(text.substr(0, end)), end < text.size()});
    text.remove_prefix(std::min(text.size(), end + (text.substr(end, 2) == "\r\n" ? 2 : 1)));
  }
  return lines;
}

Words words_of(std::string_view line) {
  // Text copied from a web page has no-break spaces.
  constexpr std::string_view kNoBreakSpace = "\u00A0";
  Words words(1);
  while (!line.empty()) {
    if (line.starts_with("\x1b[")) {
      // A colour, which the log kept.
      line.remove_prefix(std::min(line.find_first_not_of("0123456789;", 2), line.size() - 1) + 1);
      continue;
    }
    const bool is_wide = line.starts_with(kNoBreakSpace);
    if (!is_wide && line.front() != ' ' && line.front() != '\t') {
      words.back() += line.front();
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
    line.remove_prefix(is_wide ? kNoBreakSpace.size() : 1);
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

bool has_word(const Words& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

bool starts_with_digit(std::string_view word) {
  return !word.empty() && kDigits.find(word.front()) != std::string_view::npos;
}

std::optional<Printed> Printed::parse(std::string_view word) {
  double value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (!starts_with_digit(word) || error != std::errc() || end != word.data() + word.size()) {
    return std::nullopt;
  }
  const std::string_view digits = word.substr(0, word.find_first_of("eE"));
  const size_t point = digits.find('.');
  double place =
      point == std::string_view::npos ? 0 : -static_cast<double>(digits.size() - point - 1);
  if (digits.size() < word.size() && value > 0) place += std::floor(std::log10(value));
  // A little over half of the last place, so that a tie cannot fall outside.
  return Printed{value, 0.501 * std::pow(10.0, place)};
}

void Remarks::add(int64_t line, const std::string& remark) {
  lines_[remark].push_back(line);
}

void Remarks::conclude(const std::string& file, bool has_cases, const Notify& notify) const {
  constexpr size_t kMostShown = 10;
  std::multimap<int64_t, std::string> ordered;
  for (const auto& [remark, lines] : lines_) {
    const std::string more = lines.size() > 1 ? fmt::format(" and {} more", lines.size() - 1) : "";
    ordered.emplace(lines.front(), fmt::format("line {}{}: {}", lines.front(), more, remark));
  }
  std::vector<std::string> shown;
  for (const auto& [line, remark] : ordered) {
    if (shown.size() < kMostShown) shown.push_back(remark);
  }
  if (ordered.size() > kMostShown) {
    shown.push_back(fmt::format("and {} more such notices", ordered.size() - kMostShown));
  }
  if (!has_cases) {
    if (shown.empty()) shown.emplace_back("which has no row with a time");
    throw NothingToReport(fmt::format("{}, {}", file, fmt::join(shown, "; ")));
  }
  for (const std::string& remark : shown) notify(fmt::format("{}, {}", file, remark));
}

}  // namespace ridgebench
