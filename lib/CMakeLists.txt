include(${PROJECT_SOURCE_DIR}/cmake/Folders.cmake)

add_folder(core              LINKS fmt::fmt nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
add_folder(cache             USES core LINKS PkgConfig::XXHASH)
add_folder(expr              USES core)
add_folder(io                USES core)
add_folder(opencl            USES cache LINKS OpenCL::OpenCL)
add_folder(program           USES opencl)
add_folder(tuning            USES program)
add_folder(runtime           USES program)
add_folder(codegen           USES expr runtime)
add_folder(ops               USES codegen)
add_folder(launch            USES ops)
add_folder(fft/plan          USES expr)
add_folder(fft               USES fft/plan ops tuning)
add_folder(fft/native        USES fft)
add_folder(fft/vkfft         USES fft)
add_folder(signal            USES fft/plan)
add_folder(fusion            USES fft)
add_folder(graph             USES fusion)
add_folder(gemm              USES ops tuning)
add_folder(gemm/clblast      USES gemm LINKS PkgConfig::CLBLAST)
add_folder(gemm/native       USES gemm)
add_folder(gemm/tensor_cores USES gemm/native)
add_folder(gemm/wide         USES gemm/native)
add_folder(api               USES graph io launch fft/native fft/vkfft gemm/clblast gemm/tensor_cores gemm/wide)

target_include_directories(lib_core PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(lib_core PUBLIC CL_TARGET_OPENCL_VERSION=120)
set(common_headers <complex> <filesystem> <functional> <map> <mutex> <ranges> <set> <variant> <fmt/format.h>)
target_precompile_headers(lib_core PRIVATE ${common_headers})
target_precompile_headers(lib_opencl PRIVATE ${common_headers} opencl/opencl.hpp)
set_source_files_properties(api/context.cpp PROPERTIES COMPILE_DEFINITIONS GPUCOMPUTE_VERSION="${PROJECT_VERSION}")
set_source_files_properties(gemm/clblast/library.cpp PROPERTIES COMPILE_DEFINITIONS GPUCOMPUTE_CLBLAST_VERSION="${CLBLAST_VERSION}")

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cl ${PROJECT_SOURCE_DIR}/kernels/*.h)
add_custom_command(OUTPUT embedded_kernels.cpp
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=embedded_kernels.cpp "-DKERNELS=${kernels}"
          -P ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake
  DEPENDS ${kernels} ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake VERBATIM)
target_sources(lib_program PRIVATE embedded_kernels.cpp)

target_include_directories(lib_fft_vkfft SYSTEM PRIVATE ${VKFFT_INCLUDE_DIR})
# VkFFT takes minutes to compile at higher levels or under UBSan, and gains nothing.
set(vkfft_options $<$<CONFIG:Release,RelWithDebInfo>:-O1> -fno-sanitize=undefined
                  $<$<CXX_COMPILER_ID:GNU>:-Wno-format-overflow> $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
set_source_files_properties(fft/vkfft/compiled_step.cpp PROPERTIES COMPILE_OPTIONS "${vkfft_options}" SKIP_PRECOMPILE_HEADERS ON)

list(TRANSFORM folder_targets REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
set(dependencies OpenCL::OpenCL PkgConfig::CLBLAST PkgConfig::XXHASH fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})

# cltool and the tests link this, and so see all the headers under lib/ too.
add_library(gpucompute_internal STATIC ${objects})
target_include_directories(gpucompute_internal PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/kernels ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(gpucompute_internal PUBLIC CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(gpucompute_internal PUBLIC ${dependencies} nlohmann_json::nlohmann_json)

add_library(gpucompute ${objects})
add_library(gpucompute::gpucompute ALIAS gpucompute)
target_include_directories(gpucompute INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(gpucompute INTERFACE cxx_std_20)
target_link_libraries(gpucompute PRIVATE ${dependencies})
set_target_properties(gpucompute PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${GPUCOMPUTE_SOVERSION})
# CLBlast calls into the library until the process exits, so it must never be unloaded.
target_link_options(gpucompute PRIVATE
  LINKER:-z,nodelete LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
