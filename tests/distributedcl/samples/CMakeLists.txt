clfleet_test_program(distributedcl-sample-tests)
add_dependencies(distributedcl-sample-tests nonblocking_communication step_world_distributed clfleet-cli)
clfleet_add_test(distributedcl.samples distributedcl-sample-tests ENVIRONMENT MPIEXEC=${MPIEXEC_EXECUTABLE})
