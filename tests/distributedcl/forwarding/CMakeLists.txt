clfleet_test_program(distributedcl-forwarding-tests)
target_link_libraries(distributedcl-forwarding-tests PRIVATE clfleet::distributedCL)
clfleet_add_test(distributedcl.forwarding distributedcl-forwarding-tests RANKS 2)
