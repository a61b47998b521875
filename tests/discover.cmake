# CTest runs this with BUILD_DIR, TEST_CACHE and DEVICES set. Tests are found, never listed: every
# case of unit_tests runs on each device of tests/isolated, as DEVICE/SUITE/CASE with the label DEVICE.
# A label on a suite or a case changes that:
#   host    it uses no device, so once is enough
#   modest  it runs on modest-gpu, where nothing else does
#   waits   its work-groups wait for each other, on a card or on intel-gpu, where nothing else runs
#   alone   it fills the device's memory
#   slow    it compiles for 8 seconds or more on PoCL; see label_of_slow_case
cmake_policy(VERSION 3.25)
set(tests ${CMAKE_CURRENT_LIST_DIR})
list(GET DEVICES 0 first_device)

# To keep CI short, .ci/run has a slow case on Oclgrind and on one CPU driver, with the label `slow`.
# For transforms that is PoCL, which has miscompiled some, and else Intel's, which compiles sooner.
# Fusion, sorting and GEMM have cases that only mock-gpu runs as a GPU would. The other runs have the
# label `repeat`, and are left to ci/full.
function(label_of_slow_case device case)
  set(chosen intel)
  if(case MATCHES "^(dct|fusion|[a-z_]*fft)/")
    set(chosen pocl)
  endif()
  if(case MATCHES "^(fusion/.*(long|prime)|sorting/lengths|native_gemm/a_matrix_times)")
    list(APPEND chosen mock-gpu)
  endif()
  if(device IN_LIST chosen)
    set(label slow PARENT_SCOPE)
  elseif(device MATCHES "^(pocl|mock-gpu|intel)$")
    set(label repeat PARENT_SCOPE)
  endif()
endfunction()

# CTest cannot take a label back, so this sets the only one.
function(add_isolated_test name label device)
  add_test(${name} ${tests}/isolated ${device} ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 900
    ENVIRONMENT "BUILD_DIR=${BUILD_DIR};TEST_CACHE=${TEST_CACHE}"
    SKIP_RETURN_CODE 77 SKIP_REGULAR_EXPRESSION "\nOK \\(skipped=")
  if(name MATCHES "gpu/(verify/|(fused_)?chains/|test_process)")  # The longest start first.
    set_tests_properties(${name} PROPERTIES COST 100)
  endif()
endfunction()

execute_process(COMMAND ${BUILD_DIR}/unit_tests --list-cases OUTPUT_VARIABLE cases COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\n]+" cases "${cases}")
foreach(line IN LISTS cases)
  string(REPLACE " " ";" labels "${line}")
  list(POP_FRONT labels case)
  set(devices ${DEVICES})
  if("host" IN_LIST labels)
    set(devices ${first_device})
  elseif("modest" IN_LIST labels)
    list(FILTER devices INCLUDE REGEX modest-gpu)
  elseif("waits" IN_LIST labels)
    list(FILTER devices INCLUDE REGEX "^(intel-)?gpu")
  else()
    list(REMOVE_ITEM devices modest-gpu intel-gpu)
  endif()
  foreach(device IN LISTS devices)
    set(label ${device})
    if("slow" IN_LIST labels)
      label_of_slow_case(${device} ${case})
    endif()
    add_isolated_test(${device}/${case} ${label} ${device} ${BUILD_DIR}/unit_tests --run_test=${case})
    if("alone" IN_LIST labels)
      set_tests_properties(${device}/${case} PROPERTIES RUN_SERIAL ON)
    endif()
  endforeach()
endforeach()

# Each of these checks its own answer.
file(GLOB programs ${tests}/../examples/*.cpp ${tests}/released/*.cpp ${tests}/programs/soak.cpp)
foreach(source IN LISTS programs)
  get_filename_component(name ${source} NAME_WE)
  set(label ${first_device})
  if(source MATCHES "/examples/" AND NOT name STREQUAL "first_program")
    set(label slow)
  endif()
  add_isolated_test(${first_device}/programs/${name} ${label} ${first_device} ${BUILD_DIR}/${name})
endforeach()

# The Python package, if PYTHON names the interpreter that it was built for.
if(PYTHON)
  set(with_package env PYTHONPATH=${BUILD_DIR}/python PYOPENCL_NO_CACHE=1 ${PYTHON})
  file(GLOB scripts ${tests}/../python/tests/test_*.py ${tests}/../examples/python/*_*.py)
  foreach(script IN LISTS scripts)
    get_filename_component(name ${script} NAME_WE)
    if(name MATCHES ^test_)
      list(PREPEND script -m pytest -q -p no:cacheprovider)
    endif()
    add_isolated_test(python/${first_device}/${name} python ${first_device} ${with_package} ${script})
  endforeach()
endif()

if(first_device STREQUAL "gpu")
  foreach(options IN ITEMS "fft" "fft;--backend;native" "fft;--c2c;--lengths;30030;100000;262147;--ndim;1;--outofplace"
          "gemm;--dtype;c64" "gemm;--dtype;f32" "gemm;--dtype;f16" "gemm;--dtype;f64" "gemm;--dtype;c128"
          "gemm;--integers")
    string(REGEX REPLACE "[;-]+" "_" name "${options}")
    add_isolated_test(gpu/verify/${name} gpu gpu ${BUILD_DIR}/cltool verify ${options})
  endforeach()
  return()
endif()

# Whole programs on PoCL, as GROUP/FILE/METHOD. Debian's own Python is the one that sees Debian's SciPy.
set(python env PYTHONPATH=${tests}/cltool /usr/bin/python3 -B)
execute_process(COMMAND env BUILD_DIR=${BUILD_DIR} SOURCE_DIR=${tests}/.. ${python} ${tests}/cltool/list_tests.py
                OUTPUT_VARIABLE methods COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\n]+" methods "${methods}")
foreach(line IN LISTS methods)
  string(REPLACE " " ";" words "${line}")
  list(POP_FRONT words name)
  string(REGEX REPLACE "/.*" "" group ${name})
  add_isolated_test(${name} ${group} pocl ${python} -m unittest ${words})
endforeach()
