set(names vector_sum timing resident doubles planar_fft)
# This one needs FFTW, which comes with the tests' packages.
if(CLFLEET_TESTS)
  find_library(FFTW_LIBRARY fftw3 REQUIRED)
  list(APPEND names real_fft)
endif()
set(timing_arguments 20)

foreach(name IN LISTS names)
  add_executable(example-${name} ${name}.cpp)
  target_link_libraries(example-${name} PRIVATE clfleet $<$<STREQUAL:${name},real_fft>:${FFTW_LIBRARY}>)
  clfleet_add_test(example.${name} example-${name} RANKS 2 ARGS ${${name}_arguments})
endforeach()
