# One program from two files that include the header in different ways, in the oldest and a newer standard.
foreach(standard 11 17)
  add_executable(distributedcl-cxx${standard} first.cpp last.cpp)
  set_target_properties(distributedcl-cxx${standard} PROPERTIES CXX_STANDARD ${standard})
  target_link_libraries(distributedcl-cxx${standard} PRIVATE clfleet::distributedCL)
  clfleet_add_test(distributedcl.cxx${standard} distributedcl-cxx${standard} RANKS 2)
endforeach()
