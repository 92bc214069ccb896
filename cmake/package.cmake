# Installation: the library, the command, a CMake package, pkg-config files and a .deb. All of it can be moved.
include(CMakePackageConfigHelpers)
set(lib lib${LIB_SUFFIX})

install(TARGETS clfleet clfleet-distributedCL EXPORT clfleet ARCHIVE DESTINATION ${lib})
install(TARGETS clfleet-cli)
if(BUILD_SHARED_LIBRARY)
  set_target_properties(clfleet-cli PROPERTIES INSTALL_RPATH $ORIGIN/../${lib})
endif()
install(DIRECTORY include/ TYPE INCLUDE PATTERN entry_points.def EXCLUDE) # a link in the checkout
install(FILES loader/entry_points.def DESTINATION include/clfleet)
install(DIRECTORY cactus DESTINATION share/clfleet USE_SOURCE_PERMISSIONS)
install(DIRECTORY docs/ DESTINATION share/doc/clfleet)
install(FILES LICENSE DESTINATION share/doc/clfleet RENAME copyright)

set(config ${PROJECT_BINARY_DIR}/package/clfleetConfig)
configure_file(cmake/clfleetConfig.cmake.in ${config}.cmake @ONLY)
write_basic_package_version_file(${config}Version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${config}.cmake ${config}Version.cmake DESTINATION ${lib}/cmake/clfleet)
install(EXPORT clfleet NAMESPACE clfleet:: FILE clfleetTargets.cmake DESTINATION ${lib}/cmake/clfleet)

# fmt::fmt has only the file with the full version in its name, which an update of fmt removes.
get_target_property(fmt_file fmt::fmt LOCATION)
cmake_path(GET fmt_file PARENT_PATH fmt_folder)
find_library(FMT_LIBRARY fmt HINTS ${fmt_folder} REQUIRED)

# Sets `result` to the items, each after `flag`, as the words of a pkg-config file.
function(clfleet_flags result flag)
  list(TRANSFORM ARGN REPLACE " " "\\\\ " OUTPUT_VARIABLE words)
  list(TRANSFORM words PREPEND "${flag}")
  list(JOIN words " " text)
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# Writes the pkg-config files, which `clfleet config` reads too, for headers and libraries in these folders.
function(clfleet_pkg_config folder includes libraries)
  clfleet_flags(own_includes -I ${includes})
  clfleet_flags(mpi_includes -isystem ${MPI_CXX_INCLUDE_DIRS})
  clfleet_flags(folders -L ${libraries})
  clfleet_flags(needed "" ${MPI_CXX_LIBRARIES} ${FMT_LIBRARY} ${XXHASH_LIBRARY})
  clfleet_flags(dl -l ${CMAKE_DL_LIBS})
  set(cflags "${own_includes} ${mpi_includes} -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX")
  string(JOIN " " libs ${folders} -lclfleet -lclew ${MPI_CXX_LINK_FLAGS} ${needed} ${dl} -pthread
         ${CLFLEET_SANITIZER_OPTION})
  set(description ${PROJECT_DESCRIPTION})
  foreach(name clfleet distributedCL)
    configure_file(loader/package.pc.in ${folder}/${name}.pc @ONLY)
  endforeach()
endfunction()

set(build_includes ${PROJECT_SOURCE_DIR}/include ${clew_BINARY_DIR}/include ${OPENCL_INCLUDE_DIR})
list(REMOVE_ITEM build_includes ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES})
clfleet_pkg_config(${lib}/pkgconfig "${build_includes}" "${PROJECT_BINARY_DIR};${clew_BINARY_DIR}")
clfleet_pkg_config(package/pkgconfig "\${prefix}/include" "\${prefix}/${lib}")
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/pkgconfig DESTINATION ${lib})

if(MPI_CXX_LIBRARIES MATCHES mpich)
  set(mpi_packages "mpich, libmpich-dev")
else()
  set(mpi_packages "openmpi-bin, libopenmpi-dev")
endif()
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The clfleet authors")
set(CPACK_PACKAGE_DESCRIPTION "A library and a command line over MPI, with drop-ins for clew and distributedCL.")
set(CPACK_STRIP_FILES ON)
# Everything but the Khronos headers, which are another package's files.
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} ${PROJECT_NAME} Unspecified /)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "${mpi_packages}, ocl-icd-libopencl1 | libopencl1, pocl-opencl-icd | opencl-icd, opencl-c-headers, libfmt-dev, libxxhash-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "binutils, opencl-clhpp-headers")
include(CPack)
