#pragma once

// The files of page/ and the plotting library, which cmake/EmbedPage.cmake joins at build time.

#include <string_view>

namespace ridgebench {

/// The report's JSON goes between the two. Both are empty in a build without the library.
std::string_view page_before_data();
std::string_view page_after_data();

}  // namespace ridgebench
