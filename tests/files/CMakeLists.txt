clfleet_test_program(files-tests)
clfleet_add_test(files files-tests RANKS 1 3)
