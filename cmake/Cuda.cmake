# The CUDA compiler and NVIDIA's libraries, as the targets nvidia::cudnn, nvidia::nccl,
# nvidia::nvml and nvidia::nvtx (their headers alone), and nvidia::cudnn_frontend.

set(RIDGEBENCH_CUDA_PARTS "" CACHE STRING "Prefixes that hold what the CUDA toolkit lacks")
option(RIDGEBENCH_PREFER_CUDA_PARTS "Search those prefixes before the system" OFF)

if(DEFINED CMAKE_CUDA_ARCHITECTURES OR DEFINED ENV{CUDAARCHS})
  enable_language(CUDA)
else()
  enable_language(CUDA)
  set(architectures 75-real 80-real 86-real 89-real)
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.8)
    list(APPEND architectures 90)
  else()
    list(APPEND architectures 90 100-real 120)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "CUDA architectures" FORCE)
endif()
set(CMAKE_CUDA_STANDARD 17)
# Shared, so that the worker uses the same runtime as the libraries it is pointed at.
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
# FindCUDAToolkit takes every library from beside the first runtime that it sees, and looks in the
# system's folders before the compiler's own: CUDA 12's headers would meet CUDA 13's libraries.
find_library(CUDA_CUDART cudart PATHS ${CMAKE_CUDA_HOST_IMPLICIT_LINK_DIRECTORIES} NO_DEFAULT_PATH)
find_package(CUDAToolkit 12 REQUIRED)

function(find_nvidia_part target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER;PREFIX;ROOT;LIBRARY" "")
  set(hints ${${arg_ROOT}} $ENV{${arg_ROOT}})
  if(RIDGEBENCH_PREFER_CUDA_PARTS)
    list(APPEND hints ${RIDGEBENCH_CUDA_PARTS})
  endif()
  list(APPEND hints ${CUDAToolkit_TARGET_DIR} ${CUDAToolkit_LIBRARY_ROOT})
  # The last two reach the system's folders from a compiler with a sysroot of its own.
  set(search HINTS ${hints} PATHS ${RIDGEBENCH_CUDA_PARTS} /usr/local /usr REQUIRED)
  set(machine ${CMAKE_SYSTEM_PROCESSOR})
  set(includes include include/${machine}-linux-gnu targets/${machine}-linux/include
               targets/sbsa-linux/include)
  find_path(${target}_INCLUDE_DIR ${arg_HEADER} PATH_SUFFIXES ${includes} ${search})

  set(folder ${${target}_INCLUDE_DIR})
  if(arg_PREFIX)
    # Only the part's own headers go on the include path: /usr/include would shadow the sysroot.
    set(folder ${PROJECT_BINARY_DIR}/nvidia/${target})
    file(REMOVE_RECURSE ${folder})
    file(MAKE_DIRECTORY ${folder})
    file(GLOB headers RELATIVE ${${target}_INCLUDE_DIR} ${${target}_INCLUDE_DIR}/${arg_PREFIX}*)
    foreach(header IN LISTS headers)
      file(CREATE_LINK ${${target}_INCLUDE_DIR}/${header} ${folder}/${header} SYMBOLIC)
    endforeach()
  endif()

  add_library(nvidia::${target} INTERFACE IMPORTED)
  target_include_directories(nvidia::${target} INTERFACE ${folder})
  if(arg_LIBRARY)
    cmake_path(GET ${target}_INCLUDE_DIR PARENT_PATH beside_headers)
    find_library(${target}_LIBRARY NAMES ${arg_LIBRARY} HINTS ${beside_headers}
                 PATH_SUFFIXES lib lib64 lib/${machine}-linux-gnu ${search})
    target_link_libraries(nvidia::${target} INTERFACE ${${target}_LIBRARY})
  endif()
endfunction()

# Only the versioned names are in NVIDIA's pip packages, and libcudnn.so may be version 8.
find_nvidia_part(cudnn HEADER cudnn_graph.h PREFIX cudnn ROOT CUDNN_ROOT LIBRARY libcudnn.so.9)
find_nvidia_part(nccl HEADER nccl.h PREFIX nccl ROOT NCCL_ROOT LIBRARY libnccl.so.2)
find_nvidia_part(nvml HEADER nvml.h PREFIX nvml ROOT NVML_ROOT)
find_nvidia_part(nvtx HEADER nvtx3/nvToolsExt.h PREFIX nvtx3 ROOT NVTX_ROOT)
find_nvidia_part(cudnn_frontend HEADER cudnn_frontend.h ROOT CUDNN_FRONTEND_ROOT)
