find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
target_link_libraries(_core PRIVATE gpucompute::gpucompute)
target_include_directories(_core PRIVATE ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(_core PRIVATE CL_TARGET_OPENCL_VERSION=120)

# With this folder on PYTHONPATH, the build is a package too.
set(package ${CMAKE_CURRENT_BINARY_DIR}/gpucompute)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN)
nanobind_add_stub(core_stub MODULE _core OUTPUT ${package}/_core.pyi PYTHON_PATH ${package} DEPENDS _core)
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} gpucompute/*.py gpucompute/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module} SYMBOLIC)
endforeach()

set(in_wheel DESTINATION gpucompute COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS _core LIBRARY ${in_wheel})
install(FILES ${package}/_core.pyi ${in_wheel})
# A wheel holds no links, so the library takes the name that the module asks for.
install(PROGRAMS $<TARGET_FILE:gpucompute> RENAME $<TARGET_SONAME_FILE_NAME:gpucompute> ${in_wheel})
