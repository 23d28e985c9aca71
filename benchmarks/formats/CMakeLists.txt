ridgebench_library(formats
  SOURCES case_spec.cpp cases.cpp column_names.cpp csv.cpp plain_text.cpp problem_sets.cpp
          problem_table.cpp protocol.cpp record.cpp results_file.cpp spread.cpp sweep.cpp text.cpp
          thousands.cpp timing_table.cpp
  LINKS ridgebench_ops nlohmann_json::nlohmann_json CLI11::CLI11 Iconv::Iconv)
target_compile_definitions(ridgebench_formats PUBLIC RIDGEBENCH_VERSION="${PROJECT_VERSION}")
