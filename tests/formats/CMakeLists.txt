ridgebench_test(formats
  SOURCES case_name_test.cpp expansion_test.cpp problem_sets_test.cpp problem_table_test.cpp
          large_results_test.cpp model_rows_test.cpp plain_text_test.cpp results_test.cpp
          round_trip_test.cpp spread_test.cpp sweep_test.cpp timing_table_test.cpp
  LINKS ridgebench_formats rapidcheck)
