clfleet_test_program(stream-tests)
target_compile_definitions(stream-tests PRIVATE CLFLEET_MPIEXEC="${MPIEXEC_EXECUTABLE}")
add_dependencies(stream-tests clfleet-cli)
clfleet_add_test(stream.alone stream-tests ARGS --gtest_filter=-StreamCommand.*)
clfleet_add_test(stream.command stream-tests ARGS --gtest_filter=StreamCommand.*)
# The paths that a GPU takes.
clfleet_add_test(stream.copying stream-tests DEVICES 0,0 ENVIRONMENT CLFLEET_IN_PLACE=0
                 ARGS --gtest_filter=Stream.*:StreamFiles.*)
clfleet_add_test(stream stream-tests RANKS 3 ARGS --gtest_filter=Stream.*:StreamRanks.*)
