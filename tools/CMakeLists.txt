find_package(CLI11 2 REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(OpenMP)

file(GLOB work CONFIGURE_DEPENDS cltool/bench/*.cpp cltool/cases/*.cpp cltool/peers/*.cpp cltool/support/*.cpp)
add_library(cltool_work STATIC ${work})
target_include_directories(cltool_work PUBLIC cltool)
target_link_libraries(cltool_work PUBLIC gpucompute_internal PRIVATE SQLite::SQLite3 $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>)
target_precompile_headers(cltool_work PRIVATE <nlohmann/json.hpp> ${PROJECT_SOURCE_DIR}/lib/api/context_state.hpp)

file(GLOB commands CONFIGURE_DEPENDS cltool/*.cpp)
add_executable(cltool ${commands})
target_link_libraries(cltool PRIVATE cltool_work CLI11::CLI11)
target_precompile_headers(cltool PRIVATE <CLI/CLI.hpp> <nlohmann/json.hpp> ${PROJECT_SOURCE_DIR}/lib/api/context_state.hpp)
# These files only parse arguments and print, and CLI11 is slow to optimise.
target_compile_options(cltool PRIVATE -O0)

find_library(FFTW_MPI_LIBRARY fftw3_mpi)
if(TARGET gpucompute::mpi AND FFTW_MPI_LIBRARY)
  add_executable(cltool-mpi cltool-mpi/main.cpp)
  target_link_libraries(cltool-mpi PRIVATE gpucompute::mpi CLI11::CLI11 fmt::fmt ${FFTW_MPI_LIBRARY} fftw3)
  target_compile_options(cltool-mpi PRIVATE -O1)
  set_target_properties(cltool-mpi PROPERTIES INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR})
  install(TARGETS cltool-mpi)
endif()

install(TARGETS cltool)
install(FILES cltool/completion.bash RENAME cltool DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
