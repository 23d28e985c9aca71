ridgebench_library(test_support SOURCES command.cpp paths.cpp LINKS ridgebench_ops GTest::gmock)
# Only this file knows where the checkout is, so that ccache serves the rest in any clone.
set_source_files_properties(command.cpp paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";BINARY_DIR=\"${PROJECT_BINARY_DIR}\"")
