clfleet_test_program(inspect-tests)
target_compile_definitions(inspect-tests PRIVATE CLFLEET_MPIEXEC="${MPIEXEC_EXECUTABLE}")
add_dependencies(inspect-tests clfleet-cli faulty-opencl)

clfleet_add_test(inspect.doctor inspect-tests ARGS --gtest_filter=Doctor.*
                 ENVIRONMENT FAULTY_OPENCL=$<TARGET_FILE_DIR:faulty-opencl>)
clfleet_add_test(inspect.parts inspect-tests ARGS --gtest_filter=-Doctor.*)
