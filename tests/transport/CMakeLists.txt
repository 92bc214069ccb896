clfleet_test_program(transport-tests)
clfleet_add_test(transport transport-tests RANKS 1 2 5)

add_subdirectory(jobs)
