#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace ridgebench::test {

std::filesystem::path source_dir();
std::filesystem::path binary_dir();
/// Reference material beside the checkout. Tests that need it skip where it is absent.
std::filesystem::path shared_dir();

std::string contents_of(const std::filesystem::path& file);

/// A folder that lasts as long as the object.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Makes the folders that `name` needs. A file that starts with `#!` is executable.
  std::string write(const std::string& name, std::string_view contents);

 private:
  std::filesystem::path path_;
};

}  // namespace ridgebench::test
