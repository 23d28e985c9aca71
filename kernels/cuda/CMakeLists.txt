# Planning needs no device, so the worker that lists cuDNN's engines links this part alone.
ridgebench_library(cudnn_graphs
  SOURCES cudnn.cpp cudnn_plan.cpp graphs.cpp status.cpp
  LINKS ridgebench_ops nvidia::cudnn CUDA::cudart CUDA::nvrtc)
target_link_libraries(ridgebench_cudnn_graphs PRIVATE nvidia::cudnn_frontend)
target_compile_definitions(ridgebench_cudnn_graphs PRIVATE CUDNN_FRONTEND_SKIP_JSON_LIB)
