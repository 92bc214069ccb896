# Whole jobs, for what only shows in a process's start, output and exit.
add_executable(transport-scenario scenario/main.cpp)
target_include_directories(transport-scenario PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(transport-scenario PRIVATE clfleet MPI::MPI_CXX)

clfleet_test_program(transport-job-tests)
add_dependencies(transport-job-tests transport-scenario transport-tests)
clfleet_add_test(transport.jobs transport-job-tests ENVIRONMENT MPIEXEC=${MPIEXEC_EXECUTABLE})
