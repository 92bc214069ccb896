clfleet_test_program(run-tests)
target_compile_definitions(run-tests PRIVATE CLFLEET_MPIEXEC="${MPIEXEC_EXECUTABLE}")
add_dependencies(run-tests clfleet-cli)
clfleet_add_test(cli.Run run-tests)
