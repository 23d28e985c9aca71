ridgebench_library(harness
  SOURCES agreement.cpp bound_case.cpp buffers.cpp ceilings.cpp fixture.cpp machine.cpp rotation.cpp
          trial.cpp verifier.cpp worker.cpp
  LINKS ridgebench_formats benchmark::benchmark)
