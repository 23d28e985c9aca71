#include "benchmarks/harness/agreement.hpp"

namespace ridgebench {
namespace {

[[noreturn]] void throw_as(Status status, const std::string& reason) {
  if (status == Status::wrong) throw WrongResult(reason);
  if (status == Status::timeout) throw Timeout(reason);
  if (status == Status::unsupported) throw Unsupported(reason);
  throw std::runtime_error(reason);
}

}  // namespace

Status status_of(const std::exception& error) {
  if (dynamic_cast<const Unsupported*>(&error) != nullptr) return Status::unsupported;
  if (dynamic_cast<const WrongResult*>(&error) != nullptr) return Status::wrong;
  return dynamic_cast<const Timeout*>(&error) != nullptr ? Status::timeout : Status::failed;
}

void together(Group& group, const std::function<void()>& step) {
  if (group.size() == 1) {
    step();
    return;
  }
  Status status = Status::ok;
  std::string reason;
  try {
    step();
  } catch (const std::exception& error) {
    status = status_of(error);
    reason = error.what();
  }
  // A finding outranks `unsupported`; among equals, the lowest rank speaks.
  const int size = group.size();
  const int urgency = (is_finding(status) ? 2 : 1) * size - group.rank();
  const auto highest = static_cast<int>(group.max(status == Status::ok ? 0 : urgency));
  if (highest == 0) return;
  const int speaker = (2 * size - highest) % size;
  std::string message = static_cast<char>(status) + reason;
  group.broadcast(message, speaker);
  throw_as(static_cast<Status>(message.front()),
           (speaker == 0 ? "" : fmt::format("rank {}: ", speaker)) + message.substr(1));
}

std::vector<std::string> gather_all(Group& group, const std::string& own) {
  std::vector<std::string> all(group.size(), own);
  for (int root = 0; root < group.size(); ++root) group.broadcast(all[root], root);
  return all;
}

}  // namespace ridgebench
