find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)

file(GLOB world_sources CONFIGURE_DEPENDS world/*.cpp)
add_library(clfleet-world STATIC ${world_sources})
clfleet_unity(clfleet-world)
target_include_directories(clfleet-world INTERFACE .)
target_link_libraries(clfleet-world PUBLIC clfleet PRIVATE fmt::fmt PNG::PNG)
# The loops over cells need the vectoriser.
target_compile_options(clfleet-world PRIVATE $<$<CONFIG:Release>:-O3>)

add_library(clfleet-heat STATIC heat/rules.cpp)
clfleet_embed(clfleet-heat .)
target_include_directories(clfleet-heat INTERFACE .)
target_link_libraries(clfleet-heat PUBLIC clfleet)

# Optimising these, with CLI11 and JSON in them, would take most of the folder's build time, to save microseconds.
set(unhurried_sources parser.cpp devices.cpp device_report.cpp doctor.cpp)
list(TRANSFORM unhurried_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
add_library(clfleet-unhurried STATIC ${unhurried_sources})
clfleet_unity(clfleet-unhurried)
target_compile_options(clfleet-unhurried PRIVATE -O0)
target_compile_definitions(clfleet-unhurried PRIVATE CLFLEET_VERSION="${PROJECT_VERSION}")
target_link_libraries(clfleet-unhurried PRIVATE clfleet fmt::fmt CLI11::CLI11 nlohmann_json::nlohmann_json)

# What reads option values and traces, which tests/fuzz links too.
file(GLOB reader_sources CONFIGURE_DEPENDS options.cpp kernel_options.cpp run_syntax.cpp run_values.cpp timeline/*.cpp)
add_library(clfleet-readers STATIC ${reader_sources})
clfleet_unity(clfleet-readers)
target_include_directories(clfleet-readers INTERFACE .)
target_link_libraries(clfleet-readers PUBLIC clfleet PRIVATE fmt::fmt nlohmann_json::nlohmann_json)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${world_sources} ${unhurried_sources} ${reader_sources}
     ${CMAKE_CURRENT_SOURCE_DIR}/heat/rules.cpp)
add_executable(clfleet-cli ${sources})
set_target_properties(clfleet-cli PROPERTIES OUTPUT_NAME clfleet)
clfleet_embed(clfleet-cli .)
clfleet_unity(clfleet-cli)
target_compile_definitions(clfleet-cli PRIVATE CLFLEET_MPIEXEC="${MPIEXEC_EXECUTABLE}")
# The unhurried files come last, since the linker keeps the first copy of each template, such as std::string's.
target_link_libraries(clfleet-cli PRIVATE clfleet-readers clfleet-heat clfleet-world clfleet fmt::fmt
                                          $<LINK_LIBRARY:WHOLE_ARCHIVE,clfleet-unhurried>)
set_source_files_properties(config.cpp PROPERTIES COMPILE_DEFINITIONS CLFLEET_LIB="lib${LIB_SUFFIX}")
