add_executable(example-hydro main.cpp)
clfleet_embed(example-hydro .)
target_link_libraries(example-hydro PRIVATE clfleet)
clfleet_add_test(example.hydro example-hydro RANKS 1 3)
