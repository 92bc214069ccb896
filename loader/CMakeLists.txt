cmake_minimum_required(VERSION 3.25)
project(clfleet_loader LANGUAGES C)

find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)

add_library(clfleet_loader STATIC loader.c)
add_library(clfleet::loader ALIAS clfleet_loader)
set_target_properties(clfleet_loader PROPERTIES C_STANDARD 11 POSITION_INDEPENDENT_CODE ON)
target_include_directories(clfleet_loader SYSTEM PUBLIC ${OPENCL_INCLUDE_DIR})
target_link_libraries(clfleet_loader PRIVATE ${CMAKE_DL_LIBS})
