add_executable(example-blur main.cpp)
target_compile_definitions(example-blur PRIVATE EXAMPLE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(example-blur PRIVATE clfleet)
clfleet_add_test(example.blur example-blur RANKS 2)
