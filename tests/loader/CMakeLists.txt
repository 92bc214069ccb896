# A libOpenCL.so.1 with deliberate faults, in front of the real one. The doctor's tests use it too.
add_library(faulty-opencl SHARED faulty_opencl.c ${clew_SOURCE_DIR}/functions.c ${clew_SOURCE_DIR}/slots.c)
set_target_properties(faulty-opencl PROPERTIES OUTPUT_NAME OpenCL SOVERSION 1 C_STANDARD 11)
target_include_directories(faulty-opencl PRIVATE ${clew_SOURCE_DIR} ${OPENCL_INCLUDE_DIR})
target_compile_options(faulty-opencl PRIVATE -O0 -fno-sanitize=all)
target_link_libraries(faulty-opencl PRIVATE ${CMAKE_DL_LIBS})
target_link_options(faulty-opencl PRIVATE LINKER:-Bsymbolic)
find_library(REAL_OPENCL libOpenCL.so.1 REQUIRED)
target_compile_definitions(faulty-opencl PRIVATE REAL_OPENCL="${REAL_OPENCL}")

add_executable(clew-contract contract.c)
target_link_libraries(clew-contract PRIVATE clfleet::loader Threads::Threads ${CMAKE_DL_LIBS})
clfleet_add_test(loader.contract clew-contract)

clfleet_script_test(loader.installed installed.sh)
clfleet_script_test(loader.windows windows.sh PACKAGING)
