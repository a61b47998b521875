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
  set_tests_properties(${name} PROPERTIES COST ${cost} TIMEOUT 1500)
endfunction()

foreach(suite IN ITEMS layout:1 store:2 includes:1 program_cache:10 launch:5 memory:5 queues:5 threads:20
                       search:1 expressions:20 operations:25 reductions:30 properties:30 fft:40
                       real_fft:40 dct:40 gemm:100 tensor_cores:45 interop:10 npy:1)
  string(REPLACE ":" ";" suite ${suite})
  list(GET suite 0 name)
  add_isolated_test(${suite} $<TARGET_FILE:unit_tests> --run_test=${name} --report_level=short)
  set_tests_properties(${name} PROPERTIES LABELS unit)
endforeach()
add_isolated_test(decimal_comma 5 bash -c
  "localedef -i de_DE -f UTF-8 ./de_DE.UTF-8 && LOCPATH=$PWD $<TARGET_FILE:unit_tests> -t decimal_comma")

foreach(example IN ITEMS phase_retrieval correlator matched_filter poisson)
  add_isolated_test(${example} 15 $<TARGET_FILE:${example}>)
endforeach()

add_executable(soak programs/soak.cpp)
target_link_libraries(soak PRIVATE gpucompute::gpucompute Threads::Threads)
add_isolated_test(soak 30 $<TARGET_FILE:soak> 100000)

foreach(name IN ITEMS opencl_spy empty_driver)
  add_library(${name} MODULE programs/${name}.cpp)
  target_compile_definitions(${name} PRIVATE CL_TARGET_OPENCL_VERSION=120)
endforeach()
target_link_libraries(opencl_spy PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})

# Debian's own Python is the one that sees Debian's SciPy.
function(add_program_test name cost)
  add_isolated_test(programs_${name} ${cost} env BUILD_DIR=${PROJECT_BINARY_DIR} SOURCE_DIR=${PROJECT_SOURCE_DIR}
                    PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/cltool /usr/bin/python3 -m unittest test_${name})
endfunction()
if(TARGET cltool)
  add_program_test(delivery 200)
  add_program_test(bench 110)
  add_program_test(drivers 60)
  add_program_test(cache 50)
  add_program_test(files 30)
  add_program_test(devices 20)
endif()
if(TARGET cltool-mpi)
  add_executable(mpi_checks programs/mpi_checks.cpp)
  target_link_libraries(mpi_checks PRIVATE gpucompute::mpi)
  add_program_test(mpi 120)
endif()
