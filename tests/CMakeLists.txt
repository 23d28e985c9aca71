find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# One program per folder: <name>_test.
function(ridgebench_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE ${arg_LINKS} ridgebench_test_support GTest::gmock_main)
  target_compile_options(${name}_test PRIVATE -O1)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 900)
endfunction()

add_subdirectory(support)
add_subdirectory(core)
add_subdirectory(ops)
add_subdirectory(formats)
if(RIDGEBENCH_CPU)
  add_subdirectory(harness)
endif()
if(RIDGEBENCH_CUDA)
  add_subdirectory(doubles)
endif()
