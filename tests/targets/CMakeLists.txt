find_package(Python3 3.10 COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME Targets.Arithmetic
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/figures_test.py)
  set_tests_properties(Targets.Arithmetic PROPERTIES
                       ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/benchmarks/targets)
endif()
