# The harnesses under libFuzzer, ASan and UBSan. It is a project of its own because it needs clang, and neither MPI nor
# a device. `make fuzz` builds and runs it.
cmake_minimum_required(VERSION 3.25)
project(clfleet-fuzz CXX)
set(CMAKE_CXX_STANDARD 20)
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../../..)
include(${root}/cmake/embed.cmake)
find_package(fmt REQUIRED)

set(parsers
    src/io/descriptor src/io/input_file src/io/npy_header src/io/npy_reader src/io/text
    src/kernel/outline src/kernel/rewrite src/kernel/source src/kernel/tokens
    src/stencil/checkpoint_header src/stencil/rule src/stencil/tokens
    cli/world/reader cli/world/words cli/world/writer
    cli/timeline/picture cli/timeline/reader cli/timeline/summary cli/timeline/totals
    cli/kernel_options cli/options cli/run_syntax cli/run_values)
set(helpers src/device/element src/plan/shape tests/fuzz/harness tests/fuzz/files tests/fuzz/languages
            tests/fuzz/libfuzzer/entry)
foreach(group parsers helpers)
  list(TRANSFORM ${group} REPLACE ".+" "${root}/\\0.cpp")
endforeach()

add_executable(clfleet-fuzz ${parsers} ${helpers})
clfleet_embed(clfleet-fuzz ${root}/src)
target_include_directories(clfleet-fuzz PRIVATE ${root}/include ${root}/src ${root}/cli)
target_compile_definitions(clfleet-fuzz PRIVATE _GLIBCXX_ASSERTIONS)
set_source_files_properties(${parsers} PROPERTIES COMPILE_OPTIONS
                            "-O1;-gline-tables-only;-fsanitize=fuzzer,address,undefined;-fno-sanitize-recover=all")
set_source_files_properties(${helpers} PROPERTIES COMPILE_OPTIONS -fsanitize=address)
target_link_options(clfleet-fuzz PRIVATE -fsanitize=fuzzer,address,undefined)
target_link_libraries(clfleet-fuzz PRIVATE fmt::fmt xxhash)
