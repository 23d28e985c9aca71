#pragma once

#include <filesystem>
#include <string>

namespace ridgebench::test {

/// The value of a variable in this build's CMake cache, or nothing.
std::string cmake_setting(const std::string& name);

/// The conda environment that this build uses.
std::filesystem::path environment_dir();

bool built_with_cuda();

/// The entry of `folder` whose name starts with `start`, or an empty path.
std::filesystem::path entry_of(const std::filesystem::path& folder, const std::string& start);

}  // namespace ridgebench::test
