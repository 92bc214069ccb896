# Built and run only when asked for: see huge_test.cpp.
clfleet_test_program(huge-tests)
target_compile_options(huge-tests PRIVATE -O2)
set_target_properties(huge-tests PROPERTIES EXCLUDE_FROM_ALL ON)
