clfleet_test_program(stencil-tests)
target_link_libraries(stencil-tests PRIVATE clfleet-heat)
target_include_directories(stencil-tests PRIVATE ${PROJECT_SOURCE_DIR}/loader)
# The serial loops must round as written, and some are long.
target_compile_options(stencil-tests PRIVATE -ffp-contract=off)
set_source_files_properties(serial_heat.cpp PROPERTIES COMPILE_OPTIONS -O2)

clfleet_add_test(stencil stencil-tests)
set(split --gtest_filter=Random*:Run.*:Heat.*Bytes*)
clfleet_add_test(stencil.devices stencil-tests DEVICES 0,0,0 ARGS ${split})
clfleet_add_test(stencil stencil-tests RANKS 2 ARGS ${split})
