#include "tests/setup/built_tree.hpp"

#include <sstream>

#include "tests/support/paths.hpp"

namespace ridgebench::test {

namespace fs = std::filesystem;

std::string cmake_setting(const std::string& name) {
  std::istringstream cache(contents_of(binary_dir() / "CMakeCache.txt"));
  for (std::string line; std::getline(cache, line);) {
    if (line.starts_with(name + ":")) return line.substr(line.find('=') + 1);
  }
  return "";
}

fs::path environment_dir() {
  return cmake_setting("CMAKE_PREFIX_PATH");
}

bool built_with_cuda() {
  return cmake_setting("RIDGEBENCH_CUDA") == "ON";
}

fs::path entry_of(const fs::path& folder, const std::string& start) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().filename().string().starts_with(start)) return entry.path();
  }
  return {};
}

}  // namespace ridgebench::test
