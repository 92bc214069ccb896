if(CMAKE_UNITY_BUILD OR NOT DEFINED CMAKE_UNITY_BUILD)
  set(CLFLEET_UNITY ON)
endif()
set(CMAKE_UNITY_BUILD OFF) # for the targets that do not ask for it, whatever an embedding project has set

# clfleet_unity(target) compiles the target's sources a folder at a time, which spares parsing and instantiating the
# same templates for every file. File-local names must therefore be unique in their folder. A file with compile options
# or definitions of its own is compiled alone, and with -DCMAKE_UNITY_BUILD=OFF every file is.
function(clfleet_unity target)
  if(NOT CLFLEET_UNITY)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # g++ takes the included sources for headers, in which this would be a risk.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    # These change what OpenCL's names mean. After clew.h, the next file's cl* calls would go through null pointers.
    file(STRINGS ${source} opencl_macros REGEX "^#(include <clew\\.h>|define CL_)")
    if(opencl_macros)
      continue()
    endif()
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE path)
    cmake_path(GET path PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
