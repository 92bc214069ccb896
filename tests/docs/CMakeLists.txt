clfleet_test_program(docs-tests)
target_compile_definitions(docs-tests PRIVATE CLFLEET_MPIEXEC="${MPIEXEC_EXECUTABLE}"
                                              CLFLEET_CHECKOUT="${PROJECT_SOURCE_DIR}"
                                              CLFLEET_CXX="${CMAKE_CXX_COMPILER} ${CMAKE_CXX_FLAGS}")
add_dependencies(docs-tests clfleet-cli clfleet-bench example-blur)
clfleet_add_test(docs docs-tests)
