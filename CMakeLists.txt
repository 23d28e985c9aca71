cmake_minimum_required(VERSION 3.25)
project(ridgebench VERSION 0.1.0 LANGUAGES CXX)

option(RIDGEBENCH_CUDA "Build the CUDA backend: cuBLASLt, cuDNN and NCCL" ON)
option(RIDGEBENCH_CPU "Build the CPU backend: oneDNN" ON)
option(RIDGEBENCH_MPI "Build the workers that run as MPI ranks" ON)
option(RIDGEBENCH_TESTS "Build the tests" OFF)
option(RIDGEBENCH_WERROR "Treat warnings as errors" OFF)
option(RIDGEBENCH_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

include(cmake/Targets.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(kernels/core)
add_subdirectory(kernels/ops)
if(RIDGEBENCH_CUDA)
  add_subdirectory(kernels/cuda)
endif()

include(cmake/Data.cmake)

if(RIDGEBENCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
