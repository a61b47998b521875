cmake_minimum_required(VERSION 3.25)
project(gpucompute VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Fused elementwise kernels, GEMM and FFTs on OpenCL, each compiled once")

set(GPUCOMPUTE_SOVERSION 1)  # Raise it whenever the binary interface changes.

option(BUILD_SHARED_LIBS "Build libgpucompute as a shared library" ON)
option(GPUCOMPUTE_CLTOOL "Build cltool" ${PROJECT_IS_TOP_LEVEL})
option(GPUCOMPUTE_MPI "Build gpucompute::mpi if MPI is found" ON)
option(GPUCOMPUTE_PYTHON "Build the Python module; pip does" OFF)
option(GPUCOMPUTE_UNITY_BUILD "Compile the files of a folder together, which is much faster" ON)
option(GPUCOMPUTE_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests and examples" ON)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")  # -O3 takes longer to build and is no faster.
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_UNITY_BUILD ${GPUCOMPUTE_UNITY_BUILD})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
# In a unity build, GCC takes each source for a header.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
add_compile_options(-Wall -Wextra -Wconversion $<$<BOOL:${GPUCOMPUTE_WERROR}>:-Werror>)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
add_subdirectory(lib)
if(GPUCOMPUTE_MPI AND MPI_FOUND)
  add_subdirectory(lib/mpi)
endif()
if(GPUCOMPUTE_CLTOOL)
  add_subdirectory(tools)
endif()
if(GPUCOMPUTE_PYTHON)
  add_subdirectory(python)
endif()
include(cmake/Install.cmake)

if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
