ridgebench_library(simulation SOURCES simulation.cpp LINKS ridgebench_harness ridgebench_host)
add_executable(simulated_worker simulated_worker.cpp)
target_link_libraries(simulated_worker PRIVATE ridgebench_simulation)

ridgebench_test(harness
  SOURCES ranks_test.cpp sampling_test.cpp verification_test.cpp worker_test.cpp
  LINKS ridgebench_simulation)
add_dependencies(harness_test simulated_worker)
