file(GLOB problems CONFIGURE_DEPENDS problems/*.cpp)
add_library(clfleet-suite STATIC ${problems})
clfleet_unity(clfleet-suite)
clfleet_embed(clfleet-suite kernels)
clfleet_embed(clfleet-suite ${PROJECT_SOURCE_DIR}/examples/nbody)
file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cl ${PROJECT_SOURCE_DIR}/examples/nbody/*.cl)
list(TRANSFORM kernels REPLACE ".*/(.*)\\.cl" "{\"\\1\",\n#include \"\\1.cl.inc\"\n},\n")
list(JOIN kernels "" sources)
file(CONFIGURE OUTPUT embedded/sources.inc CONTENT "@sources@" @ONLY)
# Enough to make the benchmark's data quickly, at half the build time.
target_compile_options(clfleet-suite PRIVATE -Og)
target_include_directories(clfleet-suite INTERFACE .)
target_link_libraries(clfleet-suite PUBLIC clfleet)

clfleet_test_program(suite-tests)
target_link_libraries(suite-tests PRIVATE clfleet-suite)
clfleet_add_test(suite suite-tests RANKS 1 2 3 4 5 ENVIRONMENT CLFLEET_QUIET=1)
clfleet_add_test(suite.devices3 suite-tests DEVICES 0,0,0 ENVIRONMENT CLFLEET_QUIET=1)

# Oclgrind finds stray accesses and races. It exits with 0 even then, so the test looks for its reports.
find_library(OCLGRIND_ICD oclgrind-rt-icd PATH_SUFFIXES oclgrind REQUIRED)
clfleet_add_test(suite.oclgrind suite-tests DEVICES 0,0,0 ARGS --gtest_filter=*Agrees*
                 ENVIRONMENT OCL_ICD_VENDORS=${OCLGRIND_ICD} OCL_ICD_FILENAMES=${OCLGRIND_ICD} OCLGRIND_DATA_RACES=1
                             CLFLEET_CHECK=off CLFLEET_QUIET=1)
set_tests_properties(suite.oclgrind PROPERTIES FAIL_REGULAR_EXPRESSION "\tKernel: |OCLGRIND FATAL|Oclgrind")
