file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cl)
add_custom_command(OUTPUT embedded_kernels.cpp
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=embedded_kernels.cpp "-DKERNELS=${kernels}"
          -P ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake
  DEPENDS ${kernels} ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS
  core/*.cpp cache/*.cpp runtime/*.cpp tuning/*.cpp elementwise/*.cpp fft/*.cpp gemm/*.cpp api/*.cpp io/*.cpp)
set(dependencies OpenCL::OpenCL PkgConfig::CLBLAST PkgConfig::XXHASH fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})

# cltool and the tests link this, and so see the headers under lib/ too.
add_library(gpucompute_internal STATIC $<TARGET_OBJECTS:gpucompute_objects>)
add_library(gpucompute_objects OBJECT ${sources} embedded_kernels.cpp)
foreach(target gpucompute_internal gpucompute_objects)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(${target} PUBLIC CL_TARGET_OPENCL_VERSION=120)
  target_link_libraries(${target} PUBLIC ${dependencies} nlohmann_json::nlohmann_json)
endforeach()
set_target_properties(gpucompute_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_compile_options(gpucompute_objects PRIVATE -fno-semantic-interposition)
target_compile_definitions(gpucompute_objects PRIVATE
  GPUCOMPUTE_VERSION="${PROJECT_VERSION}" GPUCOMPUTE_CLBLAST_VERSION="${CLBLAST_VERSION}")
target_include_directories(gpucompute_objects SYSTEM PRIVATE ${VKFFT_INCLUDE_DIR})
target_precompile_headers(gpucompute_objects PRIVATE
  <complex> <filesystem> <functional> <map> <mutex> <ranges> <set> <variant> <fmt/format.h>)
# VkFFT takes minutes to compile at higher levels or under UBSan, and gains nothing.
set(vkfft_options $<$<CONFIG:Release,RelWithDebInfo>:-O1> -fno-sanitize=undefined
                  $<$<CXX_COMPILER_ID:GNU>:-Wno-format-overflow> $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
set_source_files_properties(fft/vkfft_plan.cpp PROPERTIES COMPILE_OPTIONS "${vkfft_options}" SKIP_PRECOMPILE_HEADERS ON)

add_library(gpucompute $<TARGET_OBJECTS:gpucompute_objects>)
add_library(gpucompute::gpucompute ALIAS gpucompute)
target_include_directories(gpucompute INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(gpucompute INTERFACE cxx_std_20)
target_link_libraries(gpucompute PRIVATE ${dependencies})
set_target_properties(gpucompute PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${GPUCOMPUTE_SOVERSION})
# CLBlast calls into the library until the process exits, so it must never be unloaded.
target_link_options(gpucompute PRIVATE
  LINKER:-z,nodelete LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
