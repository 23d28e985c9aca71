ridgebench_test(ops
  SOURCES cases.cpp cost_test.cpp reference_test.cpp rnn_test.cpp tolerance_test.cpp
  LINKS ridgebench_formats)
