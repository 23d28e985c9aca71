ridgebench_library(core SOURCES backend.cpp op.cpp problem.cpp tensor.cpp LINKS fmt::fmt)
