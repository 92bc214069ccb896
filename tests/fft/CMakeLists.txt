find_library(FFTW_LONG_LIBRARY fftw3l REQUIRED)

clfleet_test_program(fft-test)
target_link_libraries(fft-test PRIVATE ${FFTW_LONG_LIBRARY})
add_dependencies(fft-test clfleet-cli example-real_fft)
clfleet_add_test(fft fft-test ARGS --gtest_filter=-Divided*:Command*)
# VkFFT's kernels, which a CPU otherwise gets only for long lines.
clfleet_add_test(fft.as-on-gpus fft-test ARGS --gtest_filter=*Accuracy*-Divided*:Lanes*)
set_property(TEST fft.as-on-gpus APPEND PROPERTY ENVIRONMENT CLFLEET_IN_PLACE=0)
clfleet_add_test(fft.command fft-test ARGS --gtest_filter=Command*)
clfleet_add_test(fft.divided fft-test RANKS 3 ARGS --gtest_filter=Divided*)
clfleet_add_test(fft.three-devices fft-test DEVICES 0,0,0 ARGS --gtest_filter=Divided*)
