cmake_minimum_required(VERSION 3.25)
project(clfleet VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Runs OpenCL kernels, unchanged, on every device of every machine")

option(CLFLEET_TESTS "Build the tests and the benchmarks" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Kind of build" FORCE)
endif()
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_path(VKFFT_INCLUDE_DIR vkFFT.h PATH_SUFFIXES vkFFT VkFFT REQUIRED)

include(cmake/embed.cmake)
include(cmake/sanitizers.cmake)
include(cmake/unity.cmake)
if(NOT PROJECT_IS_TOP_LEVEL)
  set(BUILD_TESTS OFF) # the loader's option, whose name another project may use
endif()
add_subdirectory(loader)
target_link_options(clew INTERFACE ${CLFLEET_SANITIZER_OPTION}) # which every program links

set(public_headers $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(clfleet STATIC ${sources})
add_library(clfleet::clfleet ALIAS clfleet)
clfleet_embed(clfleet src)
clfleet_unity(clfleet)
target_compile_features(clfleet PUBLIC cxx_std_20)
target_include_directories(clfleet PUBLIC ${public_headers} PRIVATE src ${XXHASH_INCLUDE_DIR})
target_include_directories(clfleet SYSTEM PRIVATE ${VKFFT_INCLUDE_DIR})
# VkFFT only writes kernels, which are cached, and optimising it is slow.
set_source_files_properties(src/fft/vkfft.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_link_libraries(clfleet PUBLIC clfleet::loader PRIVATE MPI::MPI_CXX Threads::Threads fmt::fmt ${XXHASH_LIBRARY})
set_source_files_properties(src/trace/opencl_hooks.cpp PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/loader)
set_source_files_properties(src/inspect/cactus.cpp PROPERTIES COMPILE_DEFINITIONS
                            CLFLEET_LIBRARY_ARCHITECTURE="${CMAKE_LIBRARY_ARCHITECTURE}")

# The same library, without the demand for C++20.
add_library(clfleet-distributedCL INTERFACE)
add_library(clfleet::distributedCL ALIAS clfleet-distributedCL)
set_target_properties(clfleet-distributedCL PROPERTIES EXPORT_NAME distributedCL)
target_include_directories(clfleet-distributedCL INTERFACE ${public_headers})
target_link_libraries(clfleet-distributedCL INTERFACE $<LINK_ONLY:clfleet::clfleet> clfleet::loader MPI::MPI_CXX)

# A project that embeds this one gets the libraries alone.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

add_subdirectory(cli)
include(cmake/package.cmake)

# Adds each folder of `parent` that has a CMakeLists.txt.
function(clfleet_add_folders parent)
  file(GLOB lists CONFIGURE_DEPENDS ${parent}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

enable_testing()
include(cmake/testing.cmake)
clfleet_add_folders(examples)
if(CLFLEET_TESTS)
  find_package(GTest REQUIRED)
  find_package(rapidcheck REQUIRED)
  clfleet_add_folders(tests)
  add_subdirectory(bench)
endif()
