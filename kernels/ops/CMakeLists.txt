ridgebench_library(ops
  SOURCES all_reduce.cpp batch_norm.cpp batch_norm_reference.cpp catalogue.cpp conv.cpp gemm.cpp
          relu.cpp rnn.cpp rnn_model.cpp rnn_reference.cpp sampling.cpp tolerance.cpp unfused.cpp
  LINKS ridgebench_core Threads::Threads)
target_compile_options(ridgebench_ops PRIVATE -fopenmp-simd)
