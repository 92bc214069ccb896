add_executable(example-nbody main.cpp)
clfleet_embed(example-nbody .)
target_link_libraries(example-nbody PRIVATE clfleet)
clfleet_add_test(example.nbody example-nbody RANKS 3)
