find_package(Boost 1.74 REQUIRED COMPONENTS unit_test_framework)
pkg_check_modules(ORACLES REQUIRED IMPORTED_TARGET fftw3 openblas)
add_compile_definitions(CL_TARGET_OPENCL_VERSION=120)
add_compile_options(-O0)
set(CMAKE_UNITY_BUILD OFF)  # Each file has its own `using namespace`.

file(GLOB sources CONFIGURE_DEPENDS spy/*.cpp)
add_library(opencl_spy SHARED ${sources})
target_link_libraries(opencl_spy PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})

find_program(SPIRV_AS spirv-as REQUIRED)
add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/answer.spv DEPENDS data/answer.spvasm
  COMMAND ${SPIRV_AS} --target-env spv1.0 ${CMAKE_CURRENT_SOURCE_DIR}/data/answer.spvasm -o ${PROJECT_BINARY_DIR}/answer.spv)

set(GPUCOMPUTE_TEST_FOLDER * CACHE STRING "The folders whose unit tests are built, as a pattern")
file(GLOB sources CONFIGURE_DEPENDS support/*.cpp ${GPUCOMPUTE_TEST_FOLDER}/*_test.cpp)
add_executable(unit_tests ${sources} ${PROJECT_BINARY_DIR}/answer.spv)
target_include_directories(unit_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
# The spy comes first, so that its functions hide OpenCL's.
target_link_libraries(unit_tests PRIVATE opencl_spy gpucompute_internal Boost::unit_test_framework PkgConfig::ORACLES)
target_precompile_headers(unit_tests PRIVATE support/support.hpp)
# On a card, these go through arrays that overflow its cache.
set_source_files_properties(support/support.cpp support/fft_oracle.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O1> SKIP_PRECOMPILE_HEADERS ON)

file(GLOB programs CONFIGURE_DEPENDS programs/soak.cpp released/*.cpp)
foreach(source IN LISTS programs)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE gpucompute::gpucompute OpenCL::OpenCL Threads::Threads)
endforeach()
if(TARGET gpucompute::mpi)
  add_executable(mpi_checks programs/mpi_checks.cpp)
  target_link_libraries(mpi_checks PRIVATE gpucompute::mpi)
endif()
foreach(name IN ITEMS empty_driver stale_names)
  add_library(${name} MODULE programs/${name}.cpp)
endforeach()

set(GPUCOMPUTE_TEST_CACHE ${PROJECT_BINARY_DIR}/test-cache CACHE PATH "Where the tests share compiled kernels")
if(GPUCOMPUTE_PYTHON)
  get_directory_property(python DIRECTORY ../python DEFINITION Python_EXECUTABLE)
endif()
file(CONFIGURE OUTPUT discover.cmake CONTENT [[
set(BUILD_DIR "@PROJECT_BINARY_DIR@")
set(TEST_CACHE "@GPUCOMPUTE_TEST_CACHE@")
set(PYTHON "@python@")
set(DEVICES pocl mock-gpu modest-gpu intel intel-gpu oclgrind)
include("@CMAKE_CURRENT_SOURCE_DIR@/discover.cmake")
]])
set_directory_properties(PROPERTIES TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/discover.cmake)
