# Uses only the public API, and the inline functions of core/.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(gpucompute_mpi ${sources})
add_library(gpucompute::mpi ALIAS gpucompute_mpi)
target_include_directories(gpucompute_mpi PRIVATE $<TARGET_PROPERTY:lib_core,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(gpucompute_mpi PUBLIC gpucompute MPI::MPI_CXX PRIVATE fmt::fmt)
set_target_properties(gpucompute_mpi PROPERTIES
  EXPORT_NAME mpi VERSION ${PROJECT_VERSION} SOVERSION ${GPUCOMPUTE_SOVERSION} INSTALL_RPATH $ORIGIN
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
