# clfleet_embed(target folder) lets the target's sources hold any .cl file under `folder` as a string literal:
#     constexpr std::string_view source =
#     #include "runtime/reduce.cl.inc"
#         ;
# The files are written at configure time, so clang-tidy finds them without a build.
function(clfleet_embed target folder)
  cmake_path(ABSOLUTE_PATH folder NORMALIZE)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/embedded)
  file(GLOB_RECURSE kernels CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*.cl)
  foreach(kernel IN LISTS kernels)
    file(READ ${folder}/${kernel} text)
    file(CONFIGURE OUTPUT ${generated}/${kernel}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
    cmake_path(ABSOLUTE_PATH kernel BASE_DIRECTORY ${folder} NORMALIZE)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernel})
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${generated})
endfunction()
