set(CLFLEET_TEST_ENVIRONMENT
    # Open MPI: any user, more ranks than cores, and no time spent looking for network hardware.
    OMPI_ALLOW_RUN_AS_ROOT=1
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1
    OMPI_MCA_hwloc_base_binding_policy=none
    OMPI_MCA_mpi_yield_when_idle=1
    OMPI_MCA_pml=ob1
    OMPI_MCA_btl=self,vader
    OMPI_MCA_osc=sm,pt2pt
    OMPI_MCA_odls_base_sigkill_timeout=0
    # hwloc's OpenCL plug-in can hide the GPU from the ranks.
    HWLOC_COMPONENTS=-opencl
    # One PoCL compile for each kernel, not one for each work-group size.
    POCL_WORK_GROUP_SPECIALIZATION=0
    CLFLEET_CACHE=${PROJECT_BINARY_DIR}/test-cache
    CLFLEET_SOURCE_DIR=${PROJECT_SOURCE_DIR}
    CLFLEET_BIN_DIR=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

# clfleet_add_test(name target [RANKS n...] [DEVICES list] [ARGS arg...] [ENVIRONMENT A=b...])
# Runs the target once for each number of ranks, or without a launcher. DEVICES is CLFLEET_DEVICES.
function(clfleet_add_test name target)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" DEVICES "RANKS;ARGS;ENVIRONMENT")
  set(environment ${CLFLEET_TEST_ENVIRONMENT} ${arg_ENVIRONMENT})
  if(DEFINED arg_DEVICES)
    list(APPEND environment CLFLEET_DEVICES=${arg_DEVICES})
  endif()
  set(tests)
  foreach(ranks IN LISTS arg_RANKS)
    add_test(NAME ${name}.ranks${ranks}
             COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${target}> ${arg_ARGS})
    list(APPEND tests ${name}.ranks${ranks})
  endforeach()
  if(NOT tests)
    add_test(NAME ${name} COMMAND ${target} ${arg_ARGS})
    set(tests ${name})
  endif()
  set_tests_properties(${tests} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
endfunction()

# clfleet_test_program(target) builds the folder's *.cpp files as one GoogleTest program that sees the private headers.
function(clfleet_test_program target)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${target} ${sources})
  clfleet_embed(${target} .)
  clfleet_unity(${target})
  # Tests compile three times as fast unoptimised.
  target_compile_options(${target} PRIVATE -O0)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${target} PRIVATE clfleet fmt::fmt GTest::gmock GTest::gtest_main)
endfunction()

# clfleet_script_test(name script [PACKAGING]) runs a bash script that may use this build's compilers and MPI. Status 77
# skips it. PACKAGING tests are slow or change the machine, so only `make test-packaging` runs them.
function(clfleet_script_test name script)
  if(ARGN STREQUAL PACKAGING)
    set(only CONFIGURATIONS Packaging)
  endif()
  add_test(NAME ${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${only})
  set(environment ${CLFLEET_TEST_ENVIRONMENT} CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER}
                  MPICXX=${MPI_CXX_COMPILER} MPIEXEC=${MPIEXEC_EXECUTABLE})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" LABELS "${ARGN}" SKIP_RETURN_CODE 77
                                          TIMEOUT 1800)
endfunction()
