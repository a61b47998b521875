find_package(OpenCL REQUIRED)
find_file(OPENCL_CLHPP_HEADER CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS} REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CLBLAST REQUIRED IMPORTED_TARGET clblast>=1.5.3)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash>=0.8)
if(GPUCOMPUTE_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3 COMPONENTS CXX)
endif()

# Debian 12's own VkFFT is too old. ci/setup installs a newer one; without one, it is downloaded.
function(check_vkfft_version is_recent folder)
  set(version 0)
  if(EXISTS ${folder}/vkFFT.h)
    file(STRINGS ${folder}/vkFFT.h line REGEX "return [0-9]+; *//X.XX.XX")
    string(REGEX MATCH "[0-9]+" version "${line}")
  endif()
  if(NOT version GREATER_EQUAL 10304)
    set(${is_recent} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_path(VKFFT_INCLUDE_DIR vkFFT.h PATH_SUFFIXES vkFFT VALIDATOR check_vkfft_version)
if(NOT VKFFT_INCLUDE_DIR)
  message(STATUS "VkFFT 1.3.4 is not installed, so it is downloaded; -DVKFFT_INCLUDE_DIR=... names a copy")
  include(FetchContent)
  FetchContent_Declare(vkfft GIT_REPOSITORY https://github.com/DTolm/VkFFT.git
                       GIT_TAG 066a17c17068c0f11c9298d848c2976c71fad1c1  # v1.3.4
                       GIT_SUBMODULES "" SOURCE_SUBDIR headers-only)  # Its own build is not run.
  FetchContent_MakeAvailable(vkfft)
  set(VKFFT_INCLUDE_DIR ${vkfft_SOURCE_DIR}/vkFFT)
endif()
set(vkfft_is_recent TRUE)
check_vkfft_version(vkfft_is_recent ${VKFFT_INCLUDE_DIR})
if(NOT vkfft_is_recent)
  set(given "${VKFFT_INCLUDE_DIR}")
  unset(VKFFT_INCLUDE_DIR CACHE)
  message(FATAL_ERROR
    "gpucompute needs VkFFT 1.3.4 or later, and ${given} holds an older one or none. Leave "
    "VKFFT_INCLUDE_DIR unset to have it downloaded, or on Debian run ${PROJECT_SOURCE_DIR}/ci/setup.")
endif()
