#include "kernels/core/backend.hpp"

#include <fmt/format.h>

#include <fstream>

namespace ridgebench {

std::string memory_shortage(int64_t needed_bytes, int64_t free_bytes) {
  return fmt::format("too large for the device's memory: needs {} bytes, {} are free", needed_bytes,
                     free_bytes);
}

std::string loaded_library_path(std::string_view prefix) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    const size_t path = line.find('/');
    if (path == std::string::npos) continue;
    if (line.compare(line.rfind('/') + 1, prefix.size(), prefix) == 0) return line.substr(path);
  }
  return {};
}

}  // namespace ridgebench
