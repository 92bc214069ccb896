find_package(PNG REQUIRED)

foreach(name gray_scott life wave)
  add_executable(example-${name} ${name}.cpp)
  clfleet_embed(example-${name} .)
  target_link_libraries(example-${name} PRIVATE clfleet PNG::PNG)
endforeach()

clfleet_add_test(example.gray_scott example-gray_scott RANKS 2 ARGS gray_scott.png 67 100)
clfleet_add_test(example.life example-life RANKS 2 ARGS life.png)
clfleet_add_test(example.wave example-wave RANKS 2 ARGS wave.png 64)
