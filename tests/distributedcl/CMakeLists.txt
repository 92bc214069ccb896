clfleet_test_program(distributedcl-tests)
target_link_libraries(distributedcl-tests PRIVATE clfleet::distributedCL)
clfleet_add_test(distributedcl distributedcl-tests RANKS 1 3 4 ARGS --gtest_filter=-Endurance.*)
clfleet_add_test(distributedcl distributedcl-tests RANKS 2)
# Enough targets for some to pass data on.
clfleet_add_test(distributedcl.tree distributedcl-tests RANKS 7 ARGS --gtest_filter=Model.*)

add_subdirectory(forwarding)
add_subdirectory(header)
add_subdirectory(samples)
