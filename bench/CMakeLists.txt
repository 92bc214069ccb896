find_package(OpenMP REQUIRED COMPONENTS CXX)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(clfleet-bench ${sources})
clfleet_embed(clfleet-bench .)
target_include_directories(clfleet-bench PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(clfleet-bench PRIVATE clfleet clfleet-heat fmt::fmt MPI::MPI_CXX OpenMP::OpenMP_CXX)
set_source_files_properties(stencil/openmp_loop.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native")

# The examples' programs and the kernel suite are timed as they are.
foreach(example conjugate_gradients hydro nbody)
  clfleet_embed(clfleet-bench ${PROJECT_SOURCE_DIR}/examples/${example})
endforeach()
target_include_directories(clfleet-bench PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(clfleet-bench PRIVATE clfleet-suite)
