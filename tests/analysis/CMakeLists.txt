ridgebench_test(analysis SOURCES above_peak_test.cpp datasheet_test.cpp report_test.cpp roofline_test.cpp
  LINKS ridgebench_analysis)
