// The table of folders in docs/architecture.md is the rule for what may include what.

#include <gmock/gmock.h>

#include <map>
#include <set>

#include "benchmarks/formats/text.hpp"
#include "tests/support/paths.hpp"

namespace ridgebench::test {
namespace {

namespace fs = std::filesystem;
using Names = std::set<std::string>;

/// Each library's name on the page, by how the names of its headers start.
const std::map<std::string, std::string>& libraries() {
  static const std::map<std::string, std::string> all = {{"fmt/", "fmt"},
                                                         {"nlohmann/", "nlohmann_json"},
                                                         {"CLI/", "CLI11"},
                                                         {"benchmark/", "Google Benchmark"},
                                                         {"boost/", "Boost.Math"},
                                                         {"rapidjson/", "RapidJSON"},
                                                         {"zlib", "zlib"},
                                                         {"onnx/", "libonnx"},
                                                         {"google/", "libonnx"},
                                                         {"dnnl", "oneDNN"},
                                                         {"oneapi/", "oneDNN"},
                                                         {"hwy/", "Highway"},
                                                         {"mpi.h", "MPI"},
                                                         {"cuda", "CUDA"},
                                                         {"cublas", "CUDA"},
                                                         {"cudnn", "CUDA"},
                                                         {"cusparse", "CUDA"},
                                                         {"nccl", "CUDA"},
                                                         {"nv", "CUDA"}};
  return all;
}

class Architecture {
 public:
  Architecture() {
    for (const std::string& line :
         split(contents_of(source_dir() / "docs/architecture.md"), '\n')) {
      if (line == "## Processes") break;
      const std::vector<std::string> cells = split(line, '|');
      if (!line.starts_with("| `") || cells.size() != 5) continue;
      const std::vector<std::string> names = split(cells[3], ',');
      allowed_[split(cells[1], '`')[1]] = {names.begin(), names.end()};
    }
  }

  /// Directly, or through a folder that it may include.
  [[nodiscard]] bool allows(const std::string& folder, const std::string& name) const {
    Names reached = {fs::path(folder).filename()};
    for (size_t before = 0; before != reached.size();) {
      before = reached.size();
      for (const auto& [other, names] : allowed_) {
        if (reached.contains(fs::path(other).filename()))
          reached.insert(names.begin(), names.end());
      }
    }
    return reached.contains(name);
  }

  /// The lines of a source file that the page forbids.
  [[nodiscard]] Names breaches(const std::string& folder, const std::string& source) const {
    Names lines;
    for (const std::string& line : split(source, '\n')) {
      if (!line.starts_with("#include ")) continue;
      const size_t start = line.find_first_of("<\"");
      if (start == std::string::npos) continue;
      const std::string header = line.substr(start + 1);
      std::string name = line[start] == '"' ? fs::path(header).parent_path().filename() : "";
      for (const auto& [prefix, library] : libraries()) {
        if (header.starts_with(prefix)) name = library;
      }
      if (!name.empty() && !allows(folder, name)) lines.insert(line);
    }
    return lines;
  }

  [[nodiscard]] bool lists(const std::string& folder) const { return allowed_.contains(folder); }

 private:
  std::map<std::string, Names> allowed_;
};

TEST(Architecture, EveryIncludeFollowsThePage) {
  const Architecture page;
  int files = 0;
  for (const char* top : {"kernels", "benchmarks", "tools"}) {
    for (const fs::path& file : fs::recursive_directory_iterator(source_dir() / top)) {
      if (!Names{".cpp", ".hpp", ".cu"}.contains(file.extension())) continue;
      const std::string folder = file.parent_path().lexically_relative(source_dir());
      EXPECT_TRUE(page.lists(folder)) << folder;
      EXPECT_THAT(page.breaches(folder, contents_of(file)), testing::IsEmpty()) << file;
      ++files;
    }
  }
  EXPECT_GT(files, 100);
}

TEST(Architecture, ThePageForbidsSomething) {
  const Architecture page;
  const std::string source =
      "#include <mpi.h>\n#include <vector>\n#include \"kernels/ops/gemm.hpp\"\n"
      "#include \"kernels/cuda/gpu.hpp\"\n#include \"tests/support/paths.hpp\"\n";
  EXPECT_EQ(page.breaches("tools/cli", source).size(), 3);
  EXPECT_EQ(page.breaches("kernels/core", source).size(), 4);
  EXPECT_EQ(page.breaches("benchmarks/workers", source).size(), 1);
}

}  // namespace
}  // namespace ridgebench::test
