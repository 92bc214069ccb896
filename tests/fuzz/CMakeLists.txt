clfleet_test_program(fuzz-tests)
target_link_libraries(fuzz-tests PRIVATE clfleet-readers clfleet-world)
clfleet_add_test(fuzz fuzz-tests)
