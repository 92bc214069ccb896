clfleet_test_program(kernel-tests)
target_include_directories(kernel-tests PRIVATE ${PROJECT_SOURCE_DIR}/loader)
clfleet_add_test(kernel.alone kernel-tests)
clfleet_add_test(kernel.devices kernel-tests DEVICES 0,0,0 ARGS --gtest_filter=Launch.*)
clfleet_add_test(kernel kernel-tests RANKS 3 ARGS --gtest_filter=Launch.*:Checking.*)
# As on a GPU, where checks run on the device. The two tests left out take a CPU long that way.
clfleet_add_test(kernel.staged kernel-tests ENVIRONMENT CLFLEET_IN_PLACE=0
                 ARGS --gtest_filter=Checking.*-*SuggestsTheHalo*:*FarAccesses*)
