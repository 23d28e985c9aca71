// A profiler that NVTX loads by NVTX_INJECTION64_PATH. It prints each range, indented by its depth.

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <cstdio>

#include "tests/doubles/violation.hpp"

namespace ridgebench::doubles {
namespace {

struct Ranges {
  ~Ranges() { require(depth == 0, "{} NVTX ranges are still open", depth); }

  int depth = 0;
} ranges;

int push(const char* name) {
  std::fprintf(stderr, "nvtx: %*s%s\n", 2 * ranges.depth, "", name);
  return ranges.depth++;
}

int pop() {
  const Call call("nvtxRangePop");
  require(ranges.depth > 0, "no range is open");
  return --ranges.depth;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): NVTX looks for this name.
extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table) {
  const auto* callbacks =
      static_cast<const NvtxExportTableCallbacks*>(get_table(NVTX_ETID_CALLBACKS));
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;
  if (callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size) == 0) return 0;
  *table[NVTX_CBID_CORE_RangePushA] = reinterpret_cast<NvtxFunctionPointer>(push);
  *table[NVTX_CBID_CORE_RangePop] = reinterpret_cast<NvtxFunctionPointer>(pop);
  return 1;
}

}  // namespace ridgebench::doubles
