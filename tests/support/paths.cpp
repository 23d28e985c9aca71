#include "tests/support/paths.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace ridgebench::test {

namespace fs = std::filesystem;

fs::path source_dir() {
  return SOURCE_DIR;
}

fs::path binary_dir() {
  return BINARY_DIR;
}

fs::path shared_dir() {
  return source_dir().parent_path() / "shared";
}

std::string contents_of(const fs::path& file) {
  const std::ifstream stream(file, std::ios::binary);
  if (!stream) throw std::runtime_error("cannot read " + file.string());
  std::ostringstream text;
  text << stream.rdbuf();
  return text.str();
}

Scratch::Scratch() {
  std::string pattern = fs::temp_directory_path() / "ridgebench-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  path_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string Scratch::write(const std::string& name, std::string_view contents) {
  const fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << contents;
  if (contents.starts_with("#!")) fs::permissions(file, fs::perms::owner_all);
  return file;
}

}  // namespace ridgebench::test
