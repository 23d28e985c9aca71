# A script for `cmake -P`, which Page.cmake calls. It fills in page.html and writes it as C++.
cmake_minimum_required(VERSION 3.25)

function(join_files result)
  set(all "")
  foreach(name IN LISTS ARGN)
    file(READ ${folder}/${name} text)
    string(APPEND all "${text}\n")
  endforeach()
  set(${result} "\n${all}" PARENT_SCOPE)
endfunction()

set(page "/* @data */")
if(library)
  join_files(notice NOTICE)
  join_files(style ${styles})
  join_files(script ${scripts})
  file(READ ${library} plot)
  # pyobsplot's bundle goes on with Apache Arrow and a notebook widget, which the page does not use.
  string(REGEX MATCH "\n// [^\n]*/tslib/" unused "${plot}")
  if(unused AND plot MATCHES "\nwindow.Plot = [a-z_0-9]+;")
    string(FIND "${plot}" "${unused}" length)
    string(SUBSTRING "${plot}" 0 ${length} plot)
    string(APPEND plot "${CMAKE_MATCH_0}")
  endif()
  # Modules inside a page cannot import each other, so they become one.
  string(REGEX REPLACE "\nimport [^;]*;" "" script "${script}")
  string(REPLACE "\nexport " "\n" script "${script}")
  string(TOLOWER "${script}${plot}" all_code)
  if(all_code MATCHES "</script|<!--")
    message(FATAL_ERROR "${library} or a script of ${folder} holds ${CMAKE_MATCH_0}")
  endif()

  file(READ ${folder}/page.html page)
  foreach(part notice style script plot)
    string(REPLACE "/* @${part} */" "${${part}}" page "${page}")
  endforeach()
endif()
string(REPLACE "/* @data */" [[)page"sv;
}

std::string_view page_after_data() {
  return R"page(]] page "${page}")

file(WRITE ${source} [[#include "tools/render/html/embedded.hpp"

namespace ridgebench {

using namespace std::string_view_literals;

std::string_view page_before_data() {
  return R"page(]] "${page}" [[)page"sv;
}

}  // namespace ridgebench
]])
