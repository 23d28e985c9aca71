#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <vector>

#include "tools/analysis/side_by_side.hpp"
#include "tools/cli/arguments.hpp"

namespace ridgebench {

/// The file that --html names, if any. It is claimed before the work that fills it.
class PageFile {
 public:
  /// Throws InputError if it cannot be written, or holds something other than an earlier page and
  /// there is no --overwrite. Old contents last until write().
  explicit PageFile(const Arguments& arguments);
  PageFile(const PageFile&) = delete;
  PageFile& operator=(const PageFile&) = delete;
  ~PageFile();

  /// Does nothing without --html.
  void write(const std::vector<Report>& reports, Detail detail, const Prices& prices = {});

  /// Without --html, the page goes beside the run's results file, under a name that is free. The
  /// run is worth more than its page, so a failure there is only a notice.
  void write_run(const std::vector<Report>& reports);

 private:
  void claim(const std::filesystem::path& file);

  bool overwrites_;
  std::filesystem::path path_;
  std::unique_ptr<FILE, int (*)(FILE*)> file_{nullptr, std::fclose};
  bool is_placeholder_ = false;  ///< Made here, and still empty.
};

}  // namespace ridgebench
