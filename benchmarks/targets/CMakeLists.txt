# A peer of `./dev targets`, which alone builds it.
if(RIDGEBENCH_CPU)
  add_executable(bare_loop EXCLUDE_FROM_ALL bare_loop.cpp)
  target_link_libraries(bare_loop PRIVATE DNNL::dnnl OpenMP::OpenMP_CXX)
endif()
