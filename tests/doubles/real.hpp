#pragma once

#include <dlfcn.h>

#include "tests/doubles/violation.hpp"

/// The library's own version of a function that the doubles also define.
#define REAL(function) ridgebench::doubles::find_real<decltype(function)>(#function)

/// Makes a call on a descriptor, which the real library must accept.
#define ASK(call) ridgebench::doubles::require((call) == 0, "the library refused {}", #call)

namespace ridgebench::doubles {

template <class Function>
Function* find_real(const char* name) {
  void* address = dlsym(RTLD_NEXT, name);
  require(address != nullptr, "no library has {}", name);
  return reinterpret_cast<Function*>(address);
}

}  // namespace ridgebench::doubles
