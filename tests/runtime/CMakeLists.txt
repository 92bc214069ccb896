clfleet_test_program(runtime-test)
clfleet_add_test(runtime runtime-test RANKS 1 3)
clfleet_add_test(runtime.two-devices-each runtime-test RANKS 2 DEVICES 0,0,0,0)

# Two ranks whose CPU devices differ in their number of threads.
set(one_rank ${MPIEXEC_NUMPROC_FLAG} 1 env CLFLEET_DEVICES=cpu)
set(unequal_test $<TARGET_FILE:runtime-test> --gtest_filter=UnequalDevices.*)
add_test(NAME runtime.unequal-devices
         COMMAND ${MPIEXEC_EXECUTABLE} ${one_rank} POCL_MAX_PTHREAD_COUNT=1 ${unequal_test} : ${one_rank}
                 POCL_MAX_PTHREAD_COUNT=2 ${unequal_test})
set_tests_properties(runtime.unequal-devices PROPERTIES ENVIRONMENT "${CLFLEET_TEST_ENVIRONMENT}" TIMEOUT 600
                     RUN_SERIAL ON) # the first weights come from a timed trial
