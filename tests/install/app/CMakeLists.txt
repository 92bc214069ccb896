# A user's project. With CLFLEET_GIT it builds clfleet itself, and otherwise finds it installed.
cmake_minimum_required(VERSION 3.25)
project(app LANGUAGES C CXX)

if(CLFLEET_GIT)
  include(FetchContent)
  FetchContent_Declare(clfleet GIT_REPOSITORY ${CLFLEET_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(clfleet)
else()
  find_package(clfleet 0.1 REQUIRED)
endif()

add_executable(fleet fleet.cpp)
target_link_libraries(fleet PRIVATE clfleet::clfleet)

add_executable(ranks ranks.cpp)
set_target_properties(ranks PROPERTIES CXX_STANDARD 11 CXX_EXTENSIONS OFF)
target_link_libraries(ranks PRIVATE clfleet::distributedCL)

add_executable(platforms platforms.c)
target_link_libraries(platforms PRIVATE clfleet::loader)
