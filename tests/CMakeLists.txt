find_package(Boost 1.74 REQUIRED COMPONENTS unit_test_framework)
pkg_check_modules(ORACLES REQUIRED IMPORTED_TARGET fftw3 openblas)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp */*_test.cpp)
find_program(SPIRV_AS spirv-as REQUIRED)
add_custom_command(OUTPUT answer.spv DEPENDS data/answer.spvasm
  COMMAND ${SPIRV_AS} --target-env spv1.0 ${CMAKE_CURRENT_SOURCE_DIR}/data/answer.spvasm -o answer.spv)
add_executable(unit_tests ${sources} answer.spv)
target_compile_definitions(unit_tests PRIVATE GPUCOMPUTE_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data"
                           GPUCOMPUTE_SPIRV_MODULE="${CMAKE_CURRENT_BINARY_DIR}/answer.spv")
target_include_directories(unit_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(unit_tests PRIVATE gpucompute_internal Boost::unit_test_framework PkgConfig::ORACLES)
target_precompile_headers(unit_tests PRIVATE support/support.hpp)
target_compile_options(unit_tests PRIVATE -O0)

# add_isolated_test(name seconds command...): the seconds put the longest tests first.
function(add_isolated_test name cost)
  add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/tests/isolated ${ARGN})
  set_tests_properties(${name} PROPERTIES COST ${cost} TIMEOUT 1500 SKIP_RETURN_CODE 77)
endfunction()

foreach(suite IN ITEMS layout:1 store:2 includes:1 program_cache:20 launch:20 memory:10 queues:10
                       threads:30 search:1 expressions:60 operations:90 reductions:50 properties:60
                       fft:120 real_fft:100 dct:100 gemm:150 tensor_cores:50 interop:20 npy:5)
  string(REPLACE ":" ";" suite ${suite})
  list(GET suite 0 name)
  add_isolated_test(${suite} $<TARGET_FILE:unit_tests> --run_test=${name} --report_level=short)
endforeach()
