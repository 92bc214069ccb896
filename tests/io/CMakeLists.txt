clfleet_test_program(io-tests)
clfleet_add_test(io io-tests)
