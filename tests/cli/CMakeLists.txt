find_package(PNG REQUIRED)

clfleet_test_program(cli-tests)
target_link_libraries(cli-tests PRIVATE clfleet-world PNG::PNG)
target_compile_definitions(cli-tests PRIVATE CLFLEET_MPIEXEC="${MPIEXEC_EXECUTABLE}")
set_source_files_properties(reference.cpp PROPERTIES COMPILE_OPTIONS "-O2;-ffp-contract=off")
add_dependencies(cli-tests clfleet-cli)

foreach(suite World Usage Heat Failure StencilCommand Checkpoint)
  clfleet_add_test(cli.${suite} cli-tests ARGS --gtest_filter=${suite}.*)
endforeach()
