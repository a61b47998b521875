# add_folder(<path under lib/> [USES <folders>...] [LINKS <libraries>...])
#
# Compiles a folder as the target lib_<path>. Its include path holds links to its own headers and to
# those of the folders that it uses, directly or not, so any other #include fails to compile.
function(add_folder folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LINKS")
  string(REPLACE "/" "_" target lib_${folder})
  list(TRANSFORM arg_USES REPLACE "/" "_")
  list(TRANSFORM arg_USES PREPEND lib_)

  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.hpp)
  set(links ${CMAKE_CURRENT_BINARY_DIR}/headers/${target})
  file(REMOVE_RECURSE ${links})
  file(MAKE_DIRECTORY ${links}/${folder})
  foreach(header IN LISTS headers)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${header} ${links}/${header} SYMBOLIC)
  endforeach()

  # What host and kernel share lies with the kernels, and both include it by the same name.
  file(GLOB shared CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/kernels ${PROJECT_SOURCE_DIR}/kernels/${folder}/*.h)
  foreach(header IN LISTS shared)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/kernels/${header} ${links}/${header} SYMBOLIC)
  endforeach()

  add_library(${target} OBJECT ${sources})
  target_include_directories(${target} PUBLIC ${links})
  target_link_libraries(${target} PUBLIC ${arg_USES} ${arg_LINKS})
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

  # Two precompiled headers serve all folders: one with OpenCL, and one without.
  if(NOT folder MATCHES "^(core|opencl)$")
    set(precompiled lib_core)
    foreach(used IN LISTS arg_USES)
      get_target_property(theirs ${used} PRECOMPILE_HEADERS_REUSE_FROM)
      if("lib_opencl" IN_LIST used OR "lib_opencl" IN_LIST theirs)
        set(precompiled lib_opencl)
      endif()
    endforeach()
    target_precompile_headers(${target} REUSE_FROM ${precompiled})
  endif()

  set(folder_targets ${folder_targets} ${target} PARENT_SCOPE)
endfunction()
