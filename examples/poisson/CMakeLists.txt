add_executable(example-poisson poisson.cpp)
clfleet_embed(example-poisson .)
target_link_libraries(example-poisson PRIVATE clfleet)
clfleet_add_test(example.poisson example-poisson RANKS 2 ARGS 16)
