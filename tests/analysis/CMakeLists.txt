ridgebench_test(analysis SOURCES datasheet_test.cpp report_test.cpp roofline_test.cpp
  LINKS ridgebench_analysis)
