add_executable(example-conjugate-gradients main.cpp)
clfleet_embed(example-conjugate-gradients .)
target_link_libraries(example-conjugate-gradients PRIVATE clfleet)
clfleet_add_test(example.conjugate-gradients example-conjugate-gradients RANKS 3)
