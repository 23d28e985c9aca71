ridgebench_test(cpu SOURCES matrix_units_test.cpp LINKS ridgebench_onednn)
